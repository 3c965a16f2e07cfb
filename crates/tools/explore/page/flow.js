// The control-flow graph after each pass, with its loops and its dominator tree.

/** Of a larger graph, only so many blocks around the selected one are drawn. */
const MOST_BLOCKS_DRAWN = 80;

/**
 * @param {HTMLElement} pane
 * @param {Deck<Rows, Stage>} deck
 * @returns {Painter}
 */
function flowView(pane, deck) {
  const [lines, stages] = [unpack(deck.figure), stagesOf(deck)];
  const [graph, tree] = [panel(pane, "Control flow", "flex: 3.2"), panel(pane, "Dominator tree")];
  /** @type {FlowBlock[]} */
  let blocks = [];
  /**
   * Each block's rows, of which the first is its label.
   * @type {Row[][]}
   */
  let bodies = [];
  let chosen = 0;
  const name = (/** @type {number} */ block) =>
    block ? bodies[block][0].text.split(/[(:]/)[0] : "entry";

  /** @param {number} block */
  const choose = (block) => {
    chosen = block;
    const places = bodies[block]
      .slice(1)
      .map((row) => row.at)
      .filter((at) => at[1]);
    if (places.length)
      pick(
        [
          places.reduce((least, at) => Math.min(least, at[0]), Infinity),
          largest(places.map((at) => at[1])),
        ],
        graph,
      );
    draw();
  };

  const draw = () => {
    const first = Math.max(
      0,
      Math.min(chosen - MOST_BLOCKS_DRAWN / 2, blocks.length - MOST_BLOCKS_DRAWN),
    );
    const shown = indexes(Math.min(blocks.length, MOST_BLOCKS_DRAWN)).map(
      (offset) => first + offset,
    );
    const isShown = (/** @type {number} */ block) => first <= block && block < first + shown.length;
    const dominators = new Set();
    for (
      let block = blocks[chosen]?.dominator ?? null;
      block !== null;
      block = blocks[block].dominator
    )
      dominators.add(block);
    const kind = (/** @type {number} */ block) =>
      classes({
        node: true,
        focus: block === chosen,
        dominates: dominators.has(block),
        looped: blocks[block].in_loop,
      });
    const attributes = (/** @type {number} */ block) => ({
      class: kind(block),
      style: hue((blocks[block].in_loop?.[1] ?? 1) - 1),
      click: () => choose(block),
    });
    const texts = shown.map((block) => {
      const rows = bodies[block].map((row) =>
        row.text.trim().replace(/(?<=%\d+): .+?(?= = |, %|\):$)/g, ""),
      );
      const most = block === chosen ? 20 : blocks.length > 12 ? 4 : 8;
      const kept =
        rows.length > most + 1
          ? [...rows.slice(0, most - 1), `… ${rows.length - most} more`, rows[rows.length - 1]]
          : rows;
      const loop = blocks[block].in_loop;
      const role = loop
        ? loop[0] === block
          ? `↻ header, depth ${loop[1]}`
          : `in loop ${name(loop[0])}`
        : "";
      return {
        head: shorten(block ? rows[0].slice(0, -1) : "entry", 22),
        role,
        rows: kept.slice(1).map((row) => shorten(row, 32)),
      };
    });
    const boxes = texts.map(({ head, role, rows }) => ({
      width:
        largest([head.length + role.length * 0.85 + 2, ...rows.map((row) => row.length * 0.9)]) *
          LETTER +
        20,
      height: 32 + 17 * rows.length,
    }));
    const edges = shown
      .flatMap((from) => blocks[from].successors.map((to, index) => ({ from, to, index })))
      .filter(({ to }) => isShown(to));
    const placed = placeLayers(
      boxes,
      edges.map(({ from, to }) => [from - first, to - first]),
    );
    const arrows = edges.map(({ from, to }, edge) =>
      svg("path", {
        d: placed.paths[edge],
        class: classes({ "edge arrow": true, back: to <= from }),
      }),
    );
    const tags = edges.map(({ from, to, index }, edge) => {
      const words = { branch: ["true", "false"], try: ["", "raises"] }[
        bodies[from][bodies[from].length - 1].text.trim().split(" ")[0]
      ];
      const [x, y] = placed.tags[edge];
      return label(
        [x, to <= from ? y + 18 : y],
        [words?.[index], to <= from && "back"].filter(Boolean).join(", "),
        "tag",
      );
    });
    const nodes = shown.map((block, node) => {
      const [[x, y], box, { head, role, rows }] = [placed.centres[node], boxes[node], texts[node]];
      const [left, top] = [x - box.width / 2 + 10, y - box.height / 2];
      return svg(
        "g",
        attributes(block),
        rectangle([x, y], box),
        label([left, top + 15], head, "left bold"),
        label([left + box.width - 20, top + 15], role, "right role"),
        rows.map((row, at) => label([left, top + 35 + 17 * at], row, "left small")),
      );
    });
    const part = shown.length < blocks.length ? `, ${shown.length} of ${blocks.length} blocks` : "";
    retitle(graph, `Control flow${part}. Select a block: its dominators get heavy frames`);
    exhibit(graph, placed, arrows, tags, nodes);
    const parents = shown
      .map((block) => blocks[block].dominator ?? -1)
      .map((parent) => (isShown(parent) ? parent - first : null));
    exhibitTree(
      tree,
      parents,
      shown.map((block) => [name(block)]),
      (shape, node) => fill(shape, attributes(shown[node]), []),
    );
  };

  return {
    move: (by) => blocks[chosen + by] && choose(chosen + by),
    select(at, scroll) {
      if (!scroll) return true;
      const owners = bodies.flatMap((rows, block) => rows.map(() => block));
      const [found] = counterparts(bodies.flat(), at);
      if (found === undefined) return false;
      chosen = owners[found];
      draw();
      return true;
    },
    step(index) {
      const was = bodies[chosen] && name(chosen);
      blocks = deck.steps
        .slice(0, index + 1)
        .reduce((known, { mark }) => mark.blocks ?? known, blocks);
      bodies = [];
      for (const row of stages[index].map((line) => lines[line])) {
        if (row.text[0] !== " ") bodies.push([row]);
        else if (!row.text.startsWith("  local ")) bodies[bodies.length - 1].push(row);
      }
      chosen = Math.max(
        0,
        blocks.findIndex((_, block) => name(block) === was),
      );
      draw();
    },
  };
}
