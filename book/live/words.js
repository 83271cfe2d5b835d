// Splits text into words as helpers/library/corpus/words.py does, by the exported rules.

export function wordSplitter(rules) {
  const prefix = new RegExp(rules.prefix, "u");
  const suffix = new RegExp(rules.suffix, "u");
  const infix = new RegExp(rules.infix, "gu");
  const address = new RegExp(rules.address, "u");
  const emoji = new RegExp(rules.emoji, "u");
  const changes = rules.changes.map(([pattern, to]) => [new RegExp(pattern, "gu"), to]);
  const special = new Map(rules.special.map((words) => [words.join(""), words]));

  function atInfixes(text) {
    const words = [];
    let start = 0;
    for (const match of text.matchAll(infix)) {
      if (match.index === 0) continue;
      words.push(text.slice(start, match.index), match[0]);
      start = match.index + match[0].length;
    }
    return [...words, text.slice(start)];
  }

  // Peels punctuation from both ends, until what is left is an exception or has none.
  function splitChunk(text, exceptions) {
    const before = [];
    const after = [];
    while (text && !exceptions.has(text)) {
      let first = text.match(prefix)?.[0] ?? "";
      let last = text.slice(first.length).match(suffix)?.[0] ?? "";
      if (!first && !last) break;
      if (first && exceptions.has(text.slice(first.length))) last = "";
      else if (last && exceptions.has(text.slice(0, -last.length))) first = "";
      before.push(first);
      after.unshift(last);
      text = text.slice(first.length, text.length - last.length);
    }
    const middle = exceptions.get(text) ?? (address.test(text) ? [text] : atInfixes(text));
    return [...before, ...middle, ...after].filter(Boolean);
  }

  // Exceptions that hold punctuation, such as ":)", as they look once it has cut them apart.
  const cut = [...special.keys()]
    .filter((text) => prefix.test(text) || suffix.test(text) || text.search(infix) >= 0)
    .map((text) => splitChunk(text, new Map()));

  // Puts those together again, the longest first. No two may overlap.
  function mend(words) {
    const matches = words.flatMap((_, start) =>
      cut
        .filter((parts) => parts.every((part, i) => part === words[start + i]))
        .map((parts) => ({ start, parts })),
    );
    matches.sort((a, b) => b.parts.length - a.parts.length || a.start - b.start);
    const mended = words.map((word) => [word]);
    const taken = words.map(() => false);
    for (const { start, parts } of matches) {
      const last = start + parts.length - 1;
      if (!taken[start] && !taken[last]) {
        mended.fill([], start, last + 1);
        mended[start] = special.get(parts.join(""));
      }
      taken.fill(true, start, last + 1);
    }
    return mended.flat();
  }

  return (text) => {
    for (const [pattern, to] of changes) text = text.replace(pattern, to);
    return text
      .normalize("NFC")
      .split(/[\p{White_Space}\x1c-\x1f]+/u)
      .flatMap((run) =>
        run.split(emoji).flatMap((part, i) => (i % 2 ? [part] : mend(splitChunk(part, special)))),
      );
  };
}
