// The colours of a Vega-Lite spec, for a dark page. Hues stay, so that captions still hold.

const PALE = "#e3e6ea";
// Made paler by one rule, the two blues of the palette would look alike.
const BLUES = { "#0072B2": "#4472ff", "#56B4E9": "#8fe6ff" };
const GREYS = { white: "#ffffff", black: "#000000" };

function forDark(colour) {
  if (BLUES[colour]) return BLUES[colour];
  const digits = (GREYS[colour] ?? colour).match(/^#([\da-f]{3}|[\da-f]{6})$/i)?.[1];
  if (!digits) return colour;
  const rgb = digits.match(digits.length === 3 ? /./g : /../g).map((d) => parseInt(d.padEnd(2, d), 16));
  const light = (0.3 * rgb[0] + 0.59 * rgb[1] + 0.11 * rgb[2]) / 255;
  const grey = Math.max(...rgb) - Math.min(...rgb) < 16;
  let change = (value) => value;
  if (grey) change = (value) => 24 + 0.9 * (255 - value);
  else if (light < 0.45) change = (value) => value + 0.3 * (255 - value);
  else if (light > 0.85) change = (value) => value - 0.75 * Math.min(...rgb);
  return `rgb(${rgb.map((value) => Math.round(change(value)))})`;
}

const PAINTS = /^(color|fill|stroke|range|background|.+Color)$/;

function recoloured(node, painting = false) {
  if (typeof node === "string") return painting ? forDark(node) : node;
  if (Array.isArray(node)) return node.map((item) => recoloured(item, painting));
  if (node === null || typeof node !== "object") return node;
  // A heat map's numbers choose their ink by the cell under them, which stays as it is.
  if (node.mark?.type === "text" && node.encoding?.color?.condition?.value === "white") return node;
  const kept = ["datasets", "data", "domain", "field"];
  return Object.fromEntries(
    Object.entries(node).map(([key, value]) => [
      key,
      kept.includes(key) ? value : recoloured(value, painting || PAINTS.test(key)),
    ]),
  );
}

function dark(spec) {
  const changed = recoloured(spec);
  const text = { labelColor: PALE, titleColor: PALE };
  const config = changed.config ?? {};
  changed.config = {
    ...config,
    background: "transparent",
    axis: { ...config.axis, ...text },
    legend: { ...config.legend, ...text },
    header: { ...config.header, ...text },
    title: { ...config.title, color: PALE, subtitleColor: PALE },
    text: { color: PALE, ...config.text },
    rule: { color: PALE, ...config.rule },
  };
  return changed;
}
