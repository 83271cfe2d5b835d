// The front page's two sentences: precomputed examples at first, and the model's trees once loaded.

for (const root of document.querySelectorAll(".live")) {
  const PAUSE = 250; // milliseconds without a key, before a sentence is read
  const ROOMY = 600; // from this width in pixels, a long tree scrolls sideways
  const GAP = 24; // between the two sides, as in live.css
  const BEFOREHAND = "These trees were computed beforehand.";
  const examples = JSON.parse(root.dataset.examples);
  const part = (name, within = root) => within.querySelector(`.live-${name}`);
  const sides = [...root.querySelectorAll(".live-side")].map((element) => ({
    box: element.querySelector("textarea"),
    picture: part("picture", element),
    note: part("note", element),
    text: "", // what `answer` is for
    answer: {},
  }));
  const megabytes = (bytes) => Math.round(bytes / 1e6);
  const isCurrent = (side) => side.box.value === side.text;
  let shown = 0;
  let model = null;
  // What the reader wrote belongs to this entry of the history, so it outlasts a reload and Back.
  let typed = history.state?.typed ?? null;
  const showsTyped = () => sides.every((side, i) => side.box.value === typed?.[i]);
  const remember = () => history.replaceState({ ...history.state, typed }, "");

  function enter(state, status) {
    root.dataset.state = state;
    part("status").textContent = status;
    part("load").hidden = !["idle", "failed"].includes(state);
    part("progress").hidden = part("cancel").hidden = state !== "loading";
    for (const { box } of sides) box.readOnly = ["absent", "failed"].includes(state);
    draw();
  }

  // Word by word, where both trees are there and have as many words.
  function differences() {
    const [a, b] = sides.map((side) => side.answer.tree);
    if (!a || !b || a.words.length !== b.words.length) return undefined;
    return {
      changed: b.words.map((word, i) => word !== a.words[i]),
      moved: b.heads.map((head, i) => head !== a.heads[i] || b.relations[i] !== a.relations[i]),
    };
  }

  function verdict(found) {
    if (!sides.every((side) => side.answer.tree && isCurrent(side))) return "";
    if (!found) return "The sentences differ in length, so their trees are not compared.";
    const count = found.moved.filter(Boolean).length;
    if (!count) return "The probe gives both the same tree.";
    const arcs = `${count} of ${found.moved.length} arcs`;
    return `The trees differ in ${arcs}, dashed in the second.`;
  }

  function notes(side) {
    if (!isCurrent(side)) {
      if (root.dataset.state === "idle") return ["Load the model to see this sentence's tree."];
      return root.dataset.state === "loading" ? ["Waiting for the model."] : [];
    }
    const { refusal, doubts = [] } = side.answer;
    const wide = side.picture.scrollWidth > side.picture.clientWidth;
    return refusal ? [refusal] : [...doubts, ...(wide ? ["Scroll sideways for the rest."] : [])];
  }

  function draw() {
    const found = differences();
    // The two stand side by side while both fit that way, and they always run the same way.
    const room = part("sides").clientWidth;
    const trees = sides.map((side) => side.answer.tree);
    const widest = Math.max(...trees.filter(Boolean).map(LiveTree.widthAcross), 0);
    const downwards = widest > room && room < ROOMY;
    root.classList.toggle("live-beside", room >= ROOMY && 2 * widest + GAP <= room);
    trees.forEach((tree, i) => {
      const options = { room, downwards, ...(i ? found : {}) };
      sides[i].picture.replaceChildren(tree ? LiveTree.draw(tree, options) : "");
    });
    for (const side of sides) {
      side.picture.setAttribute("aria-busy", !isCurrent(side));
      side.note.textContent = notes(side).join(" ");
      side.box.style.height = "auto";
      side.box.style.height = `${side.box.scrollHeight + 2}px`;
    }
    part("verdict").textContent = verdict(found);
    part("own").hidden = !typed || showsTyped() || sides[0].box.readOnly;
  }

  function showExample(number) {
    shown = number % examples.length;
    examples[shown].forEach(({ text, ...tree }, i) => {
      sides[i].box.value = text;
      Object.assign(sides[i], { text, answer: { tree } });
    });
    draw();
  }

  function showTyped() {
    typed?.forEach((text, i) => (sides[i].box.value = text));
    draw();
    sides.forEach(read);
  }

  function fail(error) {
    model?.close();
    model = null;
    showExample(shown);
    part("load").textContent = "Try again";
    const reason = error.message.replace(/\.$/, "");
    const kept = typed ? " Your sentences will come back when it runs." : "";
    enter("failed", `${BEFOREHAND} The model could not run: ${reason}.${kept}`);
  }

  // A side has one request under way at most, and asks again if its text has changed meanwhile.
  async function read(side) {
    if (side.waiting) return;
    side.waiting = true;
    try {
      while (model && !isCurrent(side)) {
        const text = side.box.value;
        const answer = await model.parse(text);
        if (side.box.value === text) Object.assign(side, { text, answer });
      }
      draw();
    } catch (error) {
      fail(error);
    }
    side.waiting = false;
  }

  async function load(files, bytes) {
    Object.assign(part("progress"), { value: 0, max: bytes });
    const afresh = root.dataset.state === "failed";
    if (afresh) showTyped();
    enter("loading", "Loading the model.");
    const onProgress = (loaded) => {
      part("progress").value = loaded;
      const amount = `${megabytes(loaded)} of ${megabytes(bytes)} MB`;
      const status = loaded < bytes ? `Loading: ${amount}.` : "Starting the model.";
      if (part("status").textContent !== status) part("status").textContent = status;
    };
    let starting;
    try {
      starting = new LiveModel();
      part("cancel").onclick = () => {
        starting.close();
        offer(files);
      };
      await starting.load(files, { afresh, onProgress });
    } catch (error) {
      starting?.close();
      return fail(error);
    }
    model = starting;
    for (const side of sides) side.text = null; // the examples too are now read here
    enter("ready", "The model is running in your browser. Edit either sentence, in English.");
    sides.forEach(read);
  }

  function offer(files) {
    const bytes = Object.values(files).reduce((sum, file) => sum + file.bytes, 0);
    part("load").textContent = `Load the model (${megabytes(bytes)} MB)`;
    part("load").onclick = () => load(files, bytes);
    enter("idle", "Load it to try your own English. Your sentences never leave your browser.");
  }

  for (const side of sides) {
    side.box.oninput = () => {
      typed = sides.map(({ box }) => box.value);
      draw();
      clearTimeout(side.timer);
      side.timer = setTimeout(() => {
        remember();
        read(side);
      }, PAUSE);
    };
    side.box.onchange = remember;
    side.box.onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      read(side);
    };
  }
  part("next").hidden = examples.length < 2;
  part("next").onclick = () => showExample(shown + 1);
  part("own").onclick = showTyped;
  let width = root.clientWidth;
  new ResizeObserver(() => {
    if (root.clientWidth !== width) requestAnimationFrame(draw);
    width = root.clientWidth;
  }).observe(root);

  showExample(0);
  LiveModel.files().then(
    (files) => {
      offer(files);
      showTyped();
    },
    ({ message }) => enter("absent", `${BEFOREHAND} The live model is off: ${message}.`),
  );
}
