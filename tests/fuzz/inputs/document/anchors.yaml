a: &x {b: [1, "two"]}
c:
  <<: *x
---
- |
  text
