# make check-browser     loads reports in chromium and checks their layout; runs the pandas example on them
# make docs/report.png   takes the manual's picture of a report again
.PHONY: check-browser browser-packages docs/report.png

browser-packages:
	@mk/packages.sh browser

check-browser: $(BUILD)/simcluster browser-packages
	tests/browser/check.py $(BUILD)/simcluster

docs/report.png: $(BUILD)/simcluster browser-packages
	tests/browser/check.py $(BUILD)/simcluster --picture $@
