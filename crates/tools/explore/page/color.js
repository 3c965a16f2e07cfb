// Register allocation: live ranges beside the code, the interference graph, and the stack.

/**
 * Where a round has got to after some of its steps.
 * @param {ColorDeck} deck
 * @param {number} index
 */
function replayColoring(deck, index) {
  const [number, action, subjects] = deck.steps[index].mark;
  const round = deck.figure.rounds[number];
  const leaders = indexes(round.nodes.length);
  const members = leaders.map((node) => [node]);
  /** A register, or -1 for a spill. */
  const colors = round.nodes.map((node) => node.precolor);
  /** @type {number[]} */
  const stack = [];
  const optimistic = new Set();
  /** The nodes whose moves were given up, and the ends of other moves that stay. */
  const [frozen, closed] = [new Set(), /** @type {number[][]} */ ([])];
  // A merge shows from the next step on, since its reason is about the two nodes.
  const done = deck.steps.slice(0, action === "merge" ? index : index + 1);
  for (const {
    mark: [at, action, [node, other]],
  } of done) {
    if (at !== number) continue;
    if (action === "push" || action === "optimistic") stack.push(node);
    if (action === "optimistic") optimistic.add(node);
    if (action === "select" || action === "spill") colors[stack.pop() ?? node] = other ?? -1;
    if (action === "merge")
      members[other]
        .splice(0)
        .forEach((member) => (members[node].push(member), (leaders[member] = node)));
    if (action === "freeze" || action === "optimistic")
      members[node].forEach((member) => frozen.add(member));
    if (action === "close") closed.push([node, other]);
  }
  const pair = (/** @type {number[]} */ ends) =>
    ends
      .map((end) => leaders[end])
      .sort()
      .join();
  const refused = new Set(closed.map(pair));
  const moves = round.moves.map((ends) => ({
    ends,
    isOpen: !ends.some((end) => frozen.has(end)) && !refused.has(pair(ends)),
  }));
  const focus = subjects.slice(0, action === "select" ? 1 : 2).map((node) => leaders[node]);
  /** @param {number} node */
  const name = (node) => {
    const names = members[node].map((member) => round.nodes[member].name);
    return names.length > 3 ? `${names[0]}&${names.length - 1} more` : names.join("&");
  };
  return { round, action, leaders, members, colors, stack, optimistic, moves, focus, name };
}

/**
 * @param {HTMLElement} pane
 * @param {ColorDeck} deck
 * @returns {Painter}
 */
function colorView(pane, deck) {
  const { registers, rounds } = deck.figure;
  const body = rounds[0]?.code.text.length
    ? panel(
        pane,
        "Live ranges",
        `flex: ${largest(rounds[0].code.text.map((row) => row.length)) > 26 ? 1 : 0.8}`,
      )
    : html("div", {});
  const parts = column(pane);
  const [drawing, pile] = [
    panel(parts, "Interference graph"),
    panel(parts, "Stack, top on the right", "flex: none"),
  ];
  /** @type {Set<string>} */
  const lit = new Set();
  const [heads, code] = [html("div", { class: "lane-heads" }), new Listing(body, asCode("", lit))];
  code.asideColumn = 24;
  body.before(heads);
  pile.classList.add("stack");
  const used = [
    ...new Set([
      ...rounds.flatMap(({ nodes }) => nodes.map((node) => node.precolor)),
      ...deck.steps.map(({ mark }) => (mark[1] === "select" ? mark[2][1] : null)),
    ]),
  ];
  const palette = used.flatMap((register) => register ?? []).sort((a, b) => a - b);
  const tint = (/** @type {number | null} */ color) =>
    color === null || color < 0 ? null : hue(palette.indexOf(color));
  let [shownCode, current] = ["", 0];

  /** @param {Coloring} state */
  const drawCode = ({ round, action, leaders, members, colors, focus }) => {
    lit.clear();
    for (const node of focus) members[node].forEach((member) => lit.add(round.nodes[member].name));
    body.parentElement?.classList.toggle("wide", action === "result");
    const key = `${rounds.indexOf(round)} ${action === "result"}`;
    if (key !== shownCode)
      code.show(
        unpack(round.code).map((row) => ({
          ...row,
          aside: action === "result" ? row.aside : undefined,
        })),
      );
    shownCode = key;
    const live = indexes(round.nodes.length).filter((node) => round.nodes[node].runs.length);
    const lanes = largest(live.map((node) => round.nodes[node].lane + 1));
    const isWide = lanes === live.length && lanes <= 10;
    const width = isWide ? (lanes > 6 ? 1.15 : 1.5) : Math.max(0.18, Math.min(0.75, 10 / lanes));
    const [starts, ends] = [0, 1].map((side) =>
      live.map((node) => (round.nodes[node].runs.at(-side)?.[side] ?? 0) >> 1),
    );
    code.margin = (row) =>
      html(
        "span",
        { class: "lanes", style: `width: ${lanes * width + 0.4}em` },
        live
          .filter((_, at) => starts[at] <= row && row <= ends[at])
          .map((node) => {
            const { runs, lane, name } = round.nodes[node];
            const [reads, writes] = [0, 1].map((half) =>
              runs.some(([first, last]) => first <= 2 * row + half && 2 * row + half <= last),
            );
            const kind = classes({
              bar: true,
              starts: !reads,
              ends: !writes,
              focus: focus.includes(leaders[node]),
              spilled: colors[leaders[node]] === -1,
            });
            const style = `left: ${(lane + 0.2) * width}em; width: ${0.6 * width}em; ${tint(colors[leaders[node]]) ?? ""}`;
            return (
              (reads || writes) &&
              html("i", {
                class: kind,
                style,
                title: name,
                click: (event) => (event.stopPropagation(), visit(node)),
              })
            );
          }),
      );
    heads.replaceChildren(
      ...(isWide ? live : []).map((node) =>
        html(
          "span",
          {
            class: classes({ bold: focus.includes(leaders[node]) }),
            style: `left: ${(round.nodes[node].lane + 0.5) * width}em`,
          },
          round.nodes[node].name,
        ),
      ),
    );
    heads.style.height = isWide
      ? `${largest(live.map((node) => round.nodes[node].name.length)) * 0.45 + 1}em`
      : "0";
    code.reveal(
      focus.flatMap((node) => round.nodes[node].runs.slice(0, 1).map(([first]) => first >> 1)),
    );
    code.draw();
  };

  /**
   * Goes to the next step that is about a node.
   * @param {number} node
   */
  const visit = (node) => {
    const { round, leaders } = replayColoring(deck, current);
    const isAbout = (/** @type {number} */ step) => {
      const [number, action, subjects] = deck.steps[step].mark;
      return (
        rounds[number] === round &&
        subjects
          .slice(0, action === "select" ? 1 : 2)
          .some((subject) => subject === node || subject === leaders[node])
      );
    };
    const steps = indexes(deck.steps.length).filter(isAbout);
    if (steps.length) go({ step: steps.find((step) => step > current) ?? steps[0] });
  };

  return {
    move: (by) => code.move(by),
    select: (at, scroll) => code.select(at, scroll),
    step(index) {
      const state = replayColoring(deck, (current = index));
      const chips = state.stack
        .slice(-60)
        .map((node) =>
          html(
            "span",
            { class: classes({ chip: true, hopeful: state.optimistic.has(node) }) },
            state.name(node),
            state.optimistic.has(node) && " ?",
          ),
        );
      pile.replaceChildren(...chips);
      pile.scrollLeft = pile.scrollWidth;
      drawCode(state);
      drawInterference(drawing, state, { registers, tint, visit });
    },
  };
}
