// The interference graph, with its nodes on a ring.

/** Of a larger graph, only the neighbourhood of the step is drawn. */
const MOST_NODES_ON_THE_RING = 26;

/**
 * @typedef {ReturnType<replayColoring>} Coloring
 * @typedef {object} Palette
 * @property {string[]} registers
 * @property {(color: number | null) => string | null} tint
 * @property {(node: number) => void} visit What a click on a node does.
 */

/**
 * @param {HTMLElement} body
 * @param {Coloring} state
 * @param {Palette} palette
 */
function drawInterference(body, state, palette) {
  const { round, action, leaders, members, moves, focus } = state;
  const { all, built, edges, degrees } = currentGraph(state);
  const isOut = new Set(state.stack);
  const liveFirst = (/** @type {number} */ a, /** @type {number} */ b) =>
    +isOut.has(a) - +isOut.has(b);
  let [ring, title] = [all, "Interference graph"];
  if (all.length > MOST_NODES_ON_THE_RING) {
    const busiest = all.reduce((best, node) => (degrees[node] > degrees[best] ? node : best));
    const hubs = focus.length ? focus : [busiest];
    const near = edges.filter((ends) => ends.some((end) => hubs.includes(end))).flat();
    ring = [...new Set([...hubs, ...near.sort(liveFirst)])].slice(0, MOST_NODES_ON_THE_RING);
    title += ` around ${state.name(hubs[0])}: ${ring.length} of ${all.length} nodes`;
  }
  retitle(body, title);
  const isOnRing = (/** @type {number[]} */ ends) => ends.every((end) => ring.includes(end));
  // A whole graph keeps its first order, so that no node moves from step to step.
  const places = ringOrder(
    ring,
    (ring === all ? [...built, ...round.moves] : edges).filter(isOnRing),
  );
  const down = Math.max(95, ring.length * 11);
  const across = down * Math.max(0.95, Math.min(1.35, body.clientWidth / body.clientHeight));
  const [width, height] = [Math.max(2 * across + 60, 330), 2 * down + 48];
  /**
   * @param {number} node
   * @returns {Point}
   */
  const offset = (node) => {
    const angle = (2 * Math.PI * ((places.get(node) ?? 0) - 0.5)) / ring.length;
    return [across * Math.sin(angle), -down * Math.cos(angle)];
  };
  /**
   * @param {number[]} ends
   * @param {string} kind
   */
  const chord = (ends, kind) => {
    if (action === "ranges" || ends[0] === ends[1] || !isOnRing(ends)) return null;
    const [from, to] = ends.map(offset);
    // On a crowded ring it bends inward, clear of the nodes between its ends.
    const pull = ring.length > 8 ? 0.2 : 0.5;
    const d = `M${from}Q${[0, 1].map((axis) => (from[axis] + to[axis]) * pull)} ${to}`;
    const gone = ends.some((end) => isOut.has(end) && !focus.includes(end));
    const strong = !gone && ends.some((end) => focus.includes(end));
    return svg("path", { d, class: classes({ edge: true, [kind]: true, gone, strong }) });
  };
  const chords = [
    ...edges.map((ends) => chord(ends, "interferes")),
    ...moves.map(({ ends, isOpen }) =>
      chord(
        ends.map((end) => leaders[end]),
        isOpen ? "move" : "move closed",
      ),
    ),
  ];
  const shown = ring.filter((node) => members[node].length).sort((a, b) => liveFirst(b, a));
  const nodes = shown.map((node) => {
    const facts = { degree: degrees[node], isOut: isOut.has(node), isCrowded: ring.length > 8 };
    return ringNode(node, offset(node), facts, state, palette);
  });
  const kinds = Object.entries({
    interferes: "interferes",
    move: "move",
    "move closed": "move that stays",
  });
  const legend = kinds.slice(0, moves.length ? 3 : 1).flatMap(([kind, words], index) => {
    const [x, y] = [index * 104, height + 10];
    return [segment([x, y], [x + 26, y], `edge ${kind}`), label([x + 31, y], words, "left tag")];
  });
  const transform = `translate(${width / 2}, ${down + 14})`;
  exhibit(body, { width, height }, svg("g", { transform }, chords, nodes), legend);
}

/**
 * The edges as they were built and as they are after the merges so far.
 * @param {Coloring} state
 */
function currentGraph({ round: { nodes }, leaders, stack }) {
  const all = indexes(nodes.length).filter((node) => nodes[node].neighbours);
  const built = all.flatMap((node) => (nodes[node].neighbours ?? []).map((other) => [other, node]));
  const seen = new Set();
  const edges = built.flatMap(([a, b]) => {
    const key = Math.min(leaders[a], leaders[b]) * nodes.length + Math.max(leaders[a], leaders[b]);
    if (seen.has(key)) return [];
    seen.add(key);
    return [[leaders[a], leaders[b]]];
  });
  const [isOut, degrees] = [new Set(stack), nodes.map(() => 0)];
  for (const ends of edges) {
    if (!ends.some((end) => isOut.has(end))) ends.forEach((end) => degrees[end]++);
  }
  return { all, built, edges, degrees };
}

/**
 * A node, with its register or else its degree. A precoloured one is square.
 * @param {number} node
 * @param {Point} centre
 * @param {{ degree: number, isOut: boolean, isCrowded: boolean }} facts
 * @param {Coloring} state
 * @param {Palette} palette
 */
function ringNode(node, [x, y], { degree, isOut, isCrowded }, state, { registers, tint, visit }) {
  const [{ name, precolor }, color] = [state.round.nodes[node], state.colors[node]];
  const isTooLong = isCrowded && state.name(node).length > 6 && state.members[node].length > 1;
  const title = isTooLong ? `${name}&…` : state.name(node);
  const isShrinking = !["ranges", "select", "spill", "result"].includes(state.action);
  let note = isShrinking && !isOut ? `deg ${degree}` : "";
  if (color !== null) note = color < 0 ? "✗ spill" : registers[color];
  if (note === title) note = "";
  const box = {
    width: Math.max(46, title.length * LETTER + 12, note.length * 6.6 + 12),
    height: 42,
  };
  const focus = state.focus.includes(node);
  const kind = classes({
    node: true,
    focus,
    gone: isOut,
    tinted: tint(color),
    spilled: color === -1,
  });
  return svg(
    "g",
    { class: kind, style: tint(color), click: () => visit(node) },
    rectangle([x, y], box, { rx: precolor === null ? 18 : 2 }),
    label([x, note ? y - 7 : y], title, "bold"),
    label([x, y + 10], note, "note"),
  );
}

/**
 * Puts neighbours near each other on a ring, by swaps that shorten the chords.
 * @param {number[]} nodes
 * @param {number[][]} edges
 */
function ringOrder(nodes, edges) {
  const places = new Map(nodes.map((node, place) => [node, place]));
  const chord = (/** @type {number[]} */ [a, b]) =>
    Math.abs(Math.sin((Math.PI * ((places.get(a) ?? 0) - (places.get(b) ?? 0))) / nodes.length));
  const own = new Map(nodes.map((node) => [node, edges.filter((edge) => edge.includes(node))]));
  for (let pass = 0; pass < 4; pass++) {
    for (const [a, b] of nodes.flatMap((a, index) => nodes.slice(0, index).map((b) => [a, b]))) {
      const length = () =>
        [...(own.get(a) ?? []), ...(own.get(b) ?? [])].reduce((sum, edge) => sum + chord(edge), 0);
      const [before, ofA, ofB] = [length(), places.get(a) ?? 0, places.get(b) ?? 0];
      places.set(a, ofB).set(b, ofA);
      if (length() > before - 1e-6) places.set(a, ofA).set(b, ofB);
    }
  }
  return places;
}
