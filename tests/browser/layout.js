// Replaces the page, which holds a report in several frames, with what is wrong with each as the browser laid it out.
const SMALLEST_TEXT = 10;
const overlap = (a, b) => a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 2 && b.top < a.bottom - 2;
const isWithin = (box, frame) =>
    box.left >= frame.left - 1 && box.right <= frame.right + 1 && box.top >= frame.top - 1 && box.bottom <= frame.bottom + 1;

function* chartFaults(chart) {
    const frame = chart.getBoundingClientRect();
    const labels = [...chart.querySelectorAll("text")].map(text => [text.textContent, text.getBoundingClientRect()]);
    if (!chart.querySelector(".axis"))
        yield "no axis has a title";
    for (const path of chart.querySelectorAll("path"))
        if (/nan|inf/.test(path.getAttribute("d")))
            yield "a shape has no place";
    for (const [index, [text, box]] of labels.entries()) {
        if (!isWithin(box, frame))
            yield `"${text}" is cut off`;
        for (const [other, otherBox] of labels.slice(0, index))
            if (overlap(box, otherBox))
                yield `"${text}" covers "${other}"`;
    }
}

function* pageFaults(view, isPaper) {
    const page = view.document;
    for (const chart of page.querySelectorAll("figure"))
        for (const fault of chartFaults(chart))
            yield `${chart.closest("section").id}, ${chart.querySelector("svg").getAttribute("aria-label")}: ${fault}`;
    for (const element of page.body.querySelectorAll("*")) {
        const hasText = [...element.childNodes].some(node => node.nodeType === Node.TEXT_NODE && node.data.trim());
        const matrix = element.getScreenCTM?.(), scale = matrix ? Math.hypot(matrix.c, matrix.d) : 1;
        if (hasText && element.getClientRects().length && parseFloat(view.getComputedStyle(element).fontSize) * scale < SMALLEST_TEXT)
            yield `text in <${element.localName}> is under ${SMALLEST_TEXT} px`;
    }
    // On a screen a wide table scrolls.
    for (const element of isPaper ? page.querySelectorAll("table, figure") : [])
        if (element.getBoundingClientRect().right > view.innerWidth + 1)
            yield `${element.closest("section")?.id}: a ${element.localName} is clipped`;
    if (page.documentElement.scrollWidth > view.innerWidth)
        yield "the page is wider than the window";
    if (page.querySelector('[src], [href]:not([href^="#"]), b'))
        yield "the page links to something, or a name became markup";
}

addEventListener("load", () => {
    const frames = [...document.querySelectorAll("iframe")];
    const faults = frames.flatMap(frame =>
        [...new Set(pageFaults(frame.contentWindow, frame.title === "A4"))].map(fault => `${frame.title}: ${fault}`));
    const sections = [...frames[0].contentDocument.querySelectorAll("section")].map(section => section.id);
    document.documentElement.textContent = JSON.stringify({faults, sections});
});
