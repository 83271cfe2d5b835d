// Lays a Vega-Lite spec out for a narrow page, with text of the usual size.

const LETTER = 6.6; // pixels, on average
const LABEL_ROOM = 17;

function* parts(spec) {
  yield spec;
  for (const key of ["layer", "concat", "hconcat", "vconcat"]) {
    for (const part of spec[key] ?? []) yield* parts(part);
  }
  if (spec.spec) yield* parts(spec.spec);
}

function wrapped(text, letters) {
  const lines = [];
  for (const word of [text].flat().join(" ").split(" ")) {
    if (lines.length && `${lines.at(-1)} ${word}`.length <= letters) lines.push(`${lines.pop()} ${word}`);
    else lines.push(word);
  }
  return lines;
}

const isNamed = (channel) => ["nominal", "ordinal"].includes(channel?.type);
const channels = (panel, name) => [...parts(panel)].map((part) => part.encoding?.[name]).filter((c) => c?.field);
const valuesOf = (rows, field) => [...new Set(rows.map((row) => row[field]).filter((value) => value != null))];

// The parts that have a size of their own.
function panels(spec) {
  const inner = spec.spec ? [spec.spec] : (spec.concat ?? spec.hconcat ?? spec.vconcat);
  return inner ? inner.flatMap(panels) : [spec];
}

// A row's name moves from its left to above it, which leaves the whole width to the marks.
function namesAbove(panel, rows, width) {
  const named = channels(panel, "y").filter(isNamed);
  if (!named.length || named.some((y) => y.axis === null) || channels(panel, "x").some(isNamed)) return;
  const [offset] = channels(panel, "yOffset");
  let row = panel.height?.step ?? panel.height / valuesOf(rows, named[0].field).length;
  if (offset && panel.height?.step && panel.height.for !== "position") row *= valuesOf(rows, offset.field).length;
  row = Number.isFinite(row) ? 0.8 * row : 18;
  const gap = LABEL_ROOM / (row + LABEL_ROOM);
  panel.height = { step: row + LABEL_ROOM, for: "position" };
  for (const y of named) {
    y.scale = { ...y.scale, type: "band", paddingInner: gap, paddingOuter: gap / 2 + 0.08, align: 0.85 };
    y.axis = {
      ...y.axis, labelAlign: "left", labelBaseline: "bottom", labelOffset: -row / 2, labelPadding: 0,
      labelLimit: width, ticks: false, domain: false, title: null, grid: Boolean(offset), bandPosition: 0,
    };
  }
}

function narrowLegends(panel, rows, width) {
  for (const channel of ["color", "fill", "stroke", "shape", "strokeDash"].flatMap((name) => channels(panel, name))) {
    if (channel.legend === null) continue;
    const names = channel.scale?.domain?.map ? channel.scale.domain : valuesOf(rows, channel.field);
    const longest = Math.max(...names.map((name) => String(name).length));
    const columns = Math.max(1, Math.floor(width / (LETTER * longest + 28)));
    if (isNamed(channel)) channel.legend = { ...channel.legend, columns, labelLimit: width - 20 };
  }
}

// A tree's words move together, as far as smaller letters allow.
function closer(tree, room) {
  if (tree.width + 20 <= room) return;
  tree.padding = 2;
  tree.width = Math.max(0.77 * tree.width, room - 10);
  for (const { mark } of parts(tree)) {
    if (mark?.fontSize) mark.fontSize = Math.max(10, mark.fontSize - 1.5);
  }
}

// `room` is the page's width, and `width` that of the area inside the axes.
function narrow(spec, room, width) {
  const rows = Object.values(spec.datasets ?? {}).flat();
  for (const part of parts(spec)) {
    if (part.hconcat) [part.vconcat, part.hconcat] = [part.hconcat, undefined];
    for (const grid of [part.facet, part.encoding]) {
      if (grid?.column && !grid.row) [grid.row, grid.column] = [grid.column, undefined];
      if (grid?.row) {
        const above = { labelOrient: "top", labelAnchor: "start", labelAngle: 0, labelLimit: width };
        grid.row.header = { ...grid.row.header, ...above };
      }
    }
    if (part.columns) part.columns = 1;
    // A title that follows a menu has its texts in a parameter.
    const points = part.params?.find((param) => param.name === "points");
    const rewrap = (text) => wrapped(text, (room - 20) / 7.6);
    if (points) points.value = points.value.map(rewrap);
    if (part.title && !part.title.text?.expr) {
      const title = part.title.text ? part.title : { text: part.title };
      part.title = { ...title, text: rewrap(title.text), frame: "bounds" };
    }
  }
  for (const panel of panels(spec)) {
    narrowLegends(panel, rows, Math.min(width, room - 50));
    // A tree or a grid of numbers can be squeezed only a little, and then it scrolls.
    if (spec.usermeta?.picture === "tree") closer(spec, room);
    if (panel.width?.step) panel.width.step = Math.min(panel.width.step, 52);
    if (spec.usermeta?.picture === "tree" || panel.width?.step) continue;
    namesAbove(panel, rows, width);
    panel.width = Math.min(panel.width ?? width, width);
    for (const x of channels(panel, "x")) {
      if (x.title) x.title = wrapped(x.title, width / LETTER);
      if (x.axis !== null && !isNamed(x)) x.axis = { ...x.axis, labelOverlap: "greedy", labelSeparation: 4 };
    }
    for (const { mark } of parts(panel)) {
      if (mark?.limit) mark.limit = Math.min(mark.limit, width);
    }
  }
  return spec;
}
