// The views that are mostly text: trees, passes, lifted functions and messages.

const MOST_NODES_DRAWN = 36;

/**
 * A tree as an outline, with the selected part drawn.
 * @param {HTMLElement} pane
 * @param {Deck<Rows, null>} deck
 * @returns {Painter}
 */
function outlineView(pane, deck) {
  const rows = unpack(deck.figure);
  const depth = (/** @type {number} */ index) => rows[index].text.search(/\S|$/) / 2;
  const parts = column(pane);
  const body = panel(parts, "Outline");
  const drawing = pane.id === "figure" ? panel(parts, "The selected part") : null;
  /**
   * @param {Row} row
   * @param {number} index
   */
  const paint = (row, index) => {
    const [head, type] = row.text.trimStart().split(/ : (.*)/s);
    const [kind, ...rest] = head.split(/(?= )/);
    const words = [html("span", { class: "keyword" }, kind), rest.join("")];
    return [
      html("span", { class: "indent", style: `width: ${2 * depth(index)}ch` }),
      ...(head[0] === "`" ? [html("code", {}, head.slice(1, -1))] : words),
      type && html("span", { class: "type" }, " : " + type),
    ];
  };
  /** @param {number} root */
  const subtree = (root) => {
    let end = root + 1;
    while (end < rows.length && depth(end) > depth(root)) end++;
    return indexes(end - root).map((offset) => root + offset);
  };
  /** @param {number} chosen */
  const draw = (chosen) => {
    if (!drawing || !rows.length) return;
    // A leaf is shown with what is around it, and a large tree without its lower levels.
    let root = chosen;
    while (
      subtree(chosen).length === 1 &&
      root > 0 &&
      depth(chosen) > 0 &&
      depth(root) >= depth(chosen)
    )
      root--;
    const all = subtree(root);
    const levels = all.map(depth).sort((a, b) => a - b);
    const limit = Math.max(levels[MOST_NODES_DRAWN] ?? Infinity, depth(root) + 2);
    const shown = all.filter((row) => depth(row) < limit).slice(0, MOST_NODES_DRAWN);
    /** @type {number[]} */
    const path = [];
    const parents = shown.map(
      (row, node) => ((path[depth(row)] = node), node ? path[depth(row) - 1] : null),
    );
    const isCut = (/** @type {number} */ row) =>
      depth(row) + 1 === limit && row + 1 < rows.length && depth(row + 1) === limit;
    const texts = shown.map((row) => {
      const text = rows[row].text.trim() + (isCut(row) ? " …" : "");
      return (text[0] === "`" ? [text.slice(1, -1)] : text.split(/ (?:: )?(.+)/s, 2)).map((line) =>
        shorten(line, 20),
      );
    });
    exhibitTree(drawing, parents, texts, (shape, node) => {
      shape.classList.toggle("focus", shown[node] === chosen);
      shape.classList.toggle("token", rows[shown[node]].text.trim()[0] === "`");
      return fill(
        shape,
        { click: () => (listing.reveal([shown[node]]), listing.take(shown[node])) },
        [],
      );
    });
  };
  const listing = new Listing(body, paint, (row, index) => (pick(row.at, body), draw(index))).show(
    rows,
  );
  draw(0);
  return {
    move: (by) => listing.move(by),
    select(at, scroll) {
      const found = counterparts(rows, at);
      if (scroll && found.length) draw(found[0]);
      return listing.mark(found, scroll);
    },
  };
}

/**
 * For each step, the numbers of its lines.
 * @param {Deck<Rows, Stage>} deck
 */
function stagesOf(deck) {
  /** @type {number[]} */
  let lines = [];
  return deck.steps.map(({ mark }) => {
    const codes = mark.runs.flatMap(([first, count]) => indexes(count).map((at) => first + at));
    return (lines = codes.map((code) => lines[code] ?? code - lines.length));
  });
}

/**
 * Two lists of lines as one, each with its sign. What stays is the longest run that is in the same
 * order in both, by patience sorting.
 * @param {number[]} before
 * @param {number[]} after
 * @returns {[sign: string, line: number][]}
 */
function difference(before, after) {
  const places = new Map(before.map((line, place) => [line, place]));
  /** @typedef {{ old: number, now: number, previous?: Match }} Match */
  /** @type {Match[]} */
  const piles = [];
  after.forEach((line, now) => {
    const old = places.get(line);
    if (old === undefined) return;
    let [low, high] = [0, piles.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      [low, high] = piles[middle].old < old ? [middle + 1, high] : [low, middle];
    }
    piles[low] = { old, now, previous: piles[low - 1] };
  });
  /** @type {[string, number][]} */
  const lines = [];
  let [old, now] = [before.length, after.length];
  for (let match = piles.at(-1); ; match = match.previous) {
    while (--now > (match?.now ?? -1)) lines.push(["+", after[now]]);
    while (--old > (match?.old ?? -1)) lines.push(["−", before[old]]);
    if (!match) return lines.reverse();
    lines.push(["", after[now]]);
  }
}

/**
 * @param {HTMLElement} pane
 * @param {Deck<Rows, Stage>} deck
 * @returns {Painter}
 */
function passesView(pane, deck) {
  const [lines, stages] = [unpack(deck.figure), stagesOf(deck)];
  const parts = column(pane);
  const [body, below] = [panel(parts, "IR", "flex: 4"), panel(parts, "The pass's decisions")];
  const [listing, notes] = [
    new Listing(body, asCode("")),
    new Listing(below, (row) => prose(row.text)),
  ];
  return {
    move: (by) => listing.move(by),
    select: (at, scroll) => [notes.select(at, scroll), listing.select(at, scroll)][1],
    step(index) {
      const { mark, title } = deck.steps[index];
      const before = pane.id === "figure" && index ? index - 1 : index;
      const rows = difference(stages[before], stages[index]).map(([gutter, line]) => ({
        ...lines[line],
        gutter,
        kind: gutter && (gutter === "+" ? "added" : "removed"),
      }));
      listing.show(rows).reveal(indexes(rows.length).filter((row) => rows[row].gutter));
      retitle(body, before < index ? `IR, and what changed: ${title}` : `IR: ${title}`);
      below.parentElement?.toggleAttribute("hidden", !mark.notes.length);
      notes.show(mark.notes.map(([text, at]) => ({ text: placeName(at) + text, at })));
    },
  };
}

/**
 * @param {HTMLElement} pane
 * @param {LinkDeck} deck
 * @returns {Painter}
 */
function linksView(pane, deck) {
  const { functions, before, after } = deck.figure;
  const parts = column(pane);
  const [drawing, sides] = [
    panel(parts, "Frames and static links", "flex: 2"),
    parts.appendChild(html("div", { class: "columns", style: "flex: 3" })),
  ];
  const listings = [
    new Listing(panel(sides, "Before"), asCode("")).show(unpack(before)),
    new Listing(panel(sides, "After", "flex: 1.25"), asCode("")).show(unpack(after)),
  ];
  /**
   * @param {number | null} member
   * @returns {number[]}
   */
  const ancestry = (member, room = 6) =>
    member === null || !room ? [] : [...ancestry(functions[member].parent, room - 1), member];
  return {
    move: (by) => listings[1].move(by),
    select: (at, scroll) => listings.map((listing) => listing.select(at, scroll))[0],
    step(index) {
      const { mark, text } = deck.steps[index];
      listings.forEach((listing, side) => listing.mark(side ? mark.after : mark.before, true));
      const named = new Set(text.split("`"));
      const line = ancestry(mark.function ?? 0);
      const isNear = (/** @type {number} */ member) =>
        line.includes(functions[member].parent ?? -1) &&
        (mark.function === null || named.has(functions[member].name));
      const shown = indexes(functions.length)
        .filter((member) => functions.length <= 9 || line.includes(member) || isNear(member))
        .slice(0, 12);
      const texts = shown.map((member) => [
        functions[member].name,
        ...functions[member].fields
          .map((field, row, all) => (row === 4 && all.length > 5 ? "…" : field))
          .slice(0, 5),
      ]);
      const boxes = texts.map((rows) => ({
        width: largest(rows.map((row) => row.length)) * LETTER + 24,
        height: rows.length * 22 + 10,
      }));
      const parents = shown
        .map((member) => shown.indexOf(functions[member].parent ?? -1))
        .map((parent) => (parent < 0 ? null : parent));
      // The tree lies on its side, so that a link points left.
      const placed = placeTree(
        parents,
        boxes.map(({ height }) => ({
          width: height,
          height: largest(boxes.map((box) => box.width)),
        })),
        14,
        96,
      );
      const centres = placed.centres.map(([y, x]) => /** @type {Point} */ ([x, y]));
      const links = parents.flatMap((parent, node) => {
        if (parent === null) return [];
        const [[x1, y1], [x2, y2]] = [centres[node], centres[parent]];
        const [from, to] = [x1 - boxes[node].width / 2, x2 + boxes[parent].width / 2];
        const isFollowed =
          line.includes(shown[node]) &&
          mark.function !== null &&
          ancestry(shown[parent]).some((outer) => named.has(functions[outer].name));
        return [
          segment([from, y1], [to, y2], classes({ "edge arrow": true, strong: isFollowed })),
          label([(from + to) / 2, (y1 + y2) / 2 - 11], "link", "tag"),
        ];
      });
      const frames = centres.map(([x, y], node) => {
        const top = y - boxes[node].height / 2;
        const rule =
          texts[node].length > 1 &&
          segment(
            [x - boxes[node].width / 2, top + 27],
            [x + boxes[node].width / 2, top + 27],
            "edge",
          );
        return svg(
          "g",
          { class: classes({ node: true, focus: shown[node] === mark.function }) },
          rectangle([x, y], boxes[node]),
          rule,
          texts[node].map((row, at) =>
            label([x, top + 15 + 23 * at], row, classes({ bold: !at, lit: at && named.has(row) })),
          ),
        );
      });
      exhibit(drawing, { width: placed.height, height: placed.width }, links, frames);
    },
  };
}

/**
 * @param {HTMLElement} pane
 * @param {Deck<boolean, string>} deck
 * @returns {Painter}
 */
function messagesView(pane, deck) {
  const body = panel(pane, "The message");
  return {
    step: (index) =>
      body.replaceChildren(html("pre", { class: "message" }, deck.steps[index].mark)),
  };
}
