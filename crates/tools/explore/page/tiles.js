// Instruction selection: a tree with its tiles drawn on it, the rules that were tried, and the code.

/**
 * @param {HTMLElement} pane
 * @param {TileDeck} deck
 * @returns {Painter}
 */
function tilesView(pane, deck) {
  const { rules, trees } = deck.figure;
  const drawing = panel(pane, "The tree and its tiles", "flex: 1.15");
  const parts = column(pane);
  const [tried, code] = [
    panel(parts, "Rules, largest first"),
    panel(parts, "Code, from the bottom up"),
  ];
  let shown = -1;

  /**
   * A tile is a thick line along its edges, over a thicker one.
   * @param {TileTree} tree
   * @param {number | null} current
   * @param {number} count How many tiles are in place.
   */
  const draw = (tree, current, count) => {
    const texts = tree.nodes.map(([text]) => shorten(text, 20));
    const boxes = texts.map(boxFor);
    const { centres, width, height } = placeTree(
      tree.nodes.map((node) => node[2]),
      boxes,
      46,
      54,
    );
    const placed = tree.tiles.slice(0, count).map((tile, number) => {
      const members = indexes(texts.length).filter((node) => tree.nodes[node][3] === number);
      const outline = members
        .map((node) => {
          const [[x, y], half, parent] = [
            centres[node],
            boxes[node].width / 2 - 15,
            tree.nodes[node][2] ?? -1,
          ];
          return (
            `M${x - half},${y}H${x + half}` +
            (members.includes(parent) ? `M${x},${y}L${centres[parent]}` : "")
          );
        })
        .join("");
      const [x, y] = centres[members[0]] ?? [];
      const parent = tree.nodes[members[0]]?.[2] ?? null;
      const side = parent !== null && centres[parent][0] > x ? "right" : "left";
      const attributes = {
        class: classes({ tile: true, focus: number === current }),
        style: hue(number),
      };
      return members.length
        ? [
            svg(
              "g",
              attributes,
              svg("path", { d: outline, class: "rim" }),
              svg("path", { d: outline, class: "face" }),
            ),
            svg(
              "g",
              { style: hue(number) },
              label(
                [x + (side === "left" ? 8 : -8), y - 37],
                `${number + 1} ${shorten(rules[tile.rule][0], 22)}`,
                `${side} tile-name`,
              ),
            ),
          ]
        : [];
    });
    const edges = tree.nodes.map(
      ([, , parent], node) => parent !== null && segment(centres[parent], centres[node], "edge"),
    );
    const nodes = tree.nodes.map(([, at, , tile], node) =>
      linked(
        svg(
          "g",
          { class: classes({ node: true, outside: tile === null }) },
          rectangle(centres[node], boxes[node], { rx: 15 }),
          label(centres[node], texts[node]),
        ),
        at,
      ),
    );
    exhibit(
      drawing,
      { width: width + 150, height: height + 20 },
      svg(
        "g",
        { transform: "translate(75, 20)" },
        placed.map(([blob]) => blob),
        edges,
        nodes,
        placed.map(([, name]) => name),
      ),
    );
  };

  return {
    select(at, scroll) {
      const nodes = trees.flatMap((tree, index) =>
        tree.nodes.map(([text, place, , tile]) => ({
          text,
          at: tile === null ? NOWHERE : place,
          index,
        })),
      );
      const found = counterparts(nodes, at).map((node) => nodes[node].index);
      if (scroll && found.length && !found.includes(shown))
        go({ step: deck.steps.findIndex(({ mark }) => mark.tree === found[0]) });
      markShapes(drawing, at);
      return found.length > 0;
    },
    step(index) {
      const { tree: number, tile: current, placed } = deck.steps[index].mark;
      const tree = trees[(shown = number)];
      draw(tree, current, placed);
      const tile = current === null ? undefined : tree.tiles[current];
      const rows = (
        tile?.tried ??
        [
          ...new Set(
            tree.tiles.flatMap(({ rule, tried }) =>
              placed ? rule : tried.map(([other]) => other),
            ),
          ),
        ].map((rule) => [rule, 0])
      ).map(([rule, size]) => {
        const [name, pattern, cost] = rules[rule ?? 0];
        const verdict = !tile
          ? ""
          : rule === tile.rule
            ? "✓ wins"
            : size === null
              ? "✗ no match"
              : "matches";
        return html(
          "tr",
          { class: classes({ chosen: rule === tile?.rule, faint: size === null }) },
          html("td", {}, name !== pattern && html("b", {}, name), html("div", {}, pattern)),
          html("td", {}, String(cost)),
          html("td", { class: "words" }, verdict),
        );
      });
      retitle(
        tried,
        tile
          ? "Rules, largest first"
          : placed
            ? "The rules that were used"
            : "The rules that may apply",
      );
      tried.replaceChildren(table(["rule", "cost", ""], rows));
      const emitted = tree.order
        .filter((number) => number < placed && tree.tiles[number].code)
        .map((number) =>
          html(
            "tr",
            { class: classes({ chosen: number === current }) },
            html("td", {}, html("span", { class: "chip", style: hue(number) }, String(number + 1))),
            html("td", {}, tree.tiles[number].code),
          ),
        );
      code.replaceChildren(table(["tile", "instruction"], emitted));
    },
  };
}

/**
 * @param {string[]} heads
 * @param {HTMLElement[]} rows
 */
function table(heads, rows) {
  return html(
    "table",
    { class: "grid" },
    html(
      "tr",
      {},
      heads.map((head) => html("th", {}, head)),
    ),
    rows,
  );
}
