// Appended to a report. Replaces the page with what is wrong with it as the browser laid it out.
const faults = [];
const overlap = (a, b) => a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 2 && b.top < a.bottom - 2;

for (const chart of document.querySelectorAll("svg")) {
    const name = `${chart.closest("section").id}, ${chart.getAttribute("aria-label")}`;
    const frame = chart.getBoundingClientRect();
    const labels = [...chart.querySelectorAll("text")].map(text => [text.textContent, text.getBoundingClientRect()]);
    if (!chart.querySelector(".axis"))
        faults.push(`${name}: no axis has a title`);
    for (const path of chart.querySelectorAll("path"))
        if (/nan|inf/.test(path.getAttribute("d")))
            faults.push(`${name}: a shape has no place`);
    labels.forEach(([text, box], index) => {
        if (box.left < frame.left - 1 || box.right > frame.right + 1 || box.top < frame.top - 1 || box.bottom > frame.bottom + 1)
            faults.push(`${name}: "${text}" is cut off`);
        for (const [other, otherBox] of labels.slice(0, index))
            if (overlap(box, otherBox))
                faults.push(`${name}: "${text}" covers "${other}"`);
    });
}
if (document.documentElement.scrollWidth > innerWidth)
    faults.push("the page is wider than the window");
if (document.querySelector("[src], [href], b"))
    faults.push("the page links to something, or a name became markup");

const sections = [...document.querySelectorAll("section")].map(section => section.id);
document.documentElement.textContent = JSON.stringify({faults, sections});
