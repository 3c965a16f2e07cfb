// List scheduling: the graph of dependences, and the ready list cycle by cycle.

/**
 * @param {HTMLElement} pane
 * @param {Deck<Region[], ScheduleMark>} deck
 * @returns {Painter}
 */
function scheduleView(pane, deck) {
  const [drawing, cycles] = [
    panel(pane, "Dependences", "flex: 1.25"),
    panel(pane, "Cycle by cycle"),
  ];
  let shown = -1;

  /**
   * @param {Region} region
   * @param {ScheduleMark} mark
   */
  const drawGraph = ({ nodes, issues }, { has_priorities, issued, focus }) => {
    const started = new Map(issues.slice(0, issued).map(({ node, cycle }) => [node, cycle]));
    const latest = issues[issued - 1];
    const ready = new Set(
      latest?.ready.filter(([, arrival]) => arrival <= latest.cycle).map(([node]) => node),
    );
    const texts = nodes.map(({ text }, node) => `(${node + 1}) ${shorten(text, 28)}`);
    const boxes = texts.map((text) => ({
      width: Math.max(166, text.length * LETTER + 18),
      height: 48,
    }));
    const edges = nodes.flatMap(({ follows }, to) =>
      follows.map(([from, kind]) => ({ from, to, kind })),
    );
    const placed = placeLayers(
      boxes,
      edges.map(({ from, to }) => [from, to]),
    );
    const arrows = edges.map(({ from, to, kind }, edge) =>
      svg("path", {
        d: placed.paths[edge],
        class: classes({
          "edge arrow": true,
          back: kind !== "data",
          strong: focus.includes(from) && focus.includes(to),
        }),
      }),
    );
    const tags = edges.map(({ from, kind }, edge) =>
      label(placed.tags[edge], kind === "data" ? String(nodes[from].latency) : kind, "tag"),
    );
    const shapes = nodes.map(({ at, priority, latency, duration }, node) => {
      const [[x, y], half] = [placed.centres[node], boxes[node].width / 2 - 9];
      const state = started.has(node)
        ? `✓ cycle ${started.get(node)}`
        : ready.has(node)
          ? "ready"
          : `latency ${latency}${duration > 1 && !has_priorities ? `, time ${duration}` : ""}`;
      const kind = classes({
        node: true,
        focus: focus.includes(node),
        tinted: started.has(node) || ready.has(node),
      });
      return linked(
        svg(
          "g",
          { class: kind, style: hue(started.has(node) ? 2 : 1) },
          rectangle([x, y], boxes[node]),
          label([x - half, y - 9], texts[node], "left"),
          label([x - half, y + 12], state, "left note"),
          has_priorities && label([x + half, y + 12], `priority ${priority}`, "right note bold"),
        ),
        at,
      );
    });
    retitle(
      drawing,
      deck.figure.length > 1
        ? `Dependences: region ${shown + 1} of ${deck.figure.length}`
        : "Dependences",
    );
    exhibit(drawing, placed, arrows, tags, shapes);
  };

  /**
   * @param {Region} region
   * @param {ScheduleMark} mark
   */
  const drawCycles = ({ nodes, issues }, { issued, focus }) => {
    let free = 0;
    const rows = issues.slice(0, issued).flatMap(({ node, cycle, ready }) => {
      const stall =
        cycle > free &&
        html(
          "tr",
          { class: "faint" },
          html("td", {}, cycle > free + 1 ? `${free}–${cycle - 1}` : String(free)),
          html("td", { class: "words" }, "none"),
          html("td", { class: "words" }, "stall"),
        );
      free = Math.max(free, cycle + nodes[node].duration);
      const chips = ready
        .filter(([, arrival]) => arrival <= cycle)
        .map(([other]) =>
          html(
            "span",
            { class: "chip", style: other === node && hue(2) },
            `(${other + 1})`,
            html("sup", {}, String(nodes[other].priority)),
          ),
        );
      const row = html(
        "tr",
        {
          class: classes({ chosen: focus.includes(node) }),
          click: () => pick(nodes[node].at, cycles),
        },
        html("td", {}, String(cycle)),
        html("td", { class: "chips" }, chips),
        html(
          "td",
          {},
          `(${node + 1}) ${nodes[node].text}`,
          nodes[node].emitted && html("div", { class: "aside" }, nodes[node].emitted),
        ),
      );
      return stall ? [stall, row] : [row];
    });
    cycles.replaceChildren(table(["cycle", "ready, with priority", "starts"], rows));
    cycles.scrollTop = cycles.scrollHeight;
  };

  return {
    select(at, scroll) {
      const nodes = deck.figure.flatMap((region, index) =>
        region.nodes.map((node) => ({ ...node, index })),
      );
      const found = counterparts(nodes, at).map((node) => nodes[node].index);
      if (scroll && found.length && !found.includes(shown))
        go({ step: deck.steps.findIndex(({ mark }) => mark.region === found[0]) });
      markShapes(drawing, at);
      return found.length > 0;
    },
    step(index) {
      const { mark } = deck.steps[index];
      shown = mark.region;
      drawGraph(deck.figure[shown], mark);
      drawCycles(deck.figure[shown], mark);
    },
  };
}
