// Draws each chart from the spec that its element holds.
for (const element of document.querySelectorAll(".chart[data-spec]")) {
  const { $schema, ...spec } = JSON.parse(element.dataset.spec);
  vegaEmbed(element, spec, { mode: "vega-lite", renderer: "svg", actions: false }).then(() => {
    // A chart shrinks a little on a narrow screen, and beyond that it scrolls.
    const picture = element.querySelector("svg");
    picture.style.minWidth = `${Math.round(0.62 * picture.getAttribute("width"))}px`;
    element.dataset.drawn = "true";
  });
}
