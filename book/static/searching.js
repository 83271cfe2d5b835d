// A search result quotes the page's prose, and not its parameters, code or links.
if (typeof Search !== "undefined") {
  const whole = Search.htmlToText;
  Search.htmlToText = (html, anchor) => {
    const page = new DOMParser().parseFromString(html, "text/html");
    for (const part of page.querySelectorAll("details.above-input, .cell_input, .page-links, .chart-frame")) part.remove();
    return whole(page.documentElement.outerHTML, anchor);
  };
}
