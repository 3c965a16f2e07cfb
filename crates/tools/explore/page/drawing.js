// Placing and drawing trees and layered graphs. Lengths are in units of which a letter is 14 high.

const LETTER = 8.45;
const GAP = 26;

/**
 * A box for one line of text.
 * @param {string} text
 * @returns {Box}
 */
function boxFor(text) {
  return { width: Math.max(34, text.length * LETTER + 16), height: 30 };
}

/**
 * Each subtree gets a strip of its own, with the parent over its children.
 * @param {(number | null)[]} parents Each comes before its children.
 * @param {Box[]} boxes
 * @param {number} gap
 * @param {number} rise
 * @returns {Placement}
 */
function placeTree(parents, boxes, gap, rise) {
  const children = parents.map(() => /** @type {number[]} */ ([]));
  parents.forEach((parent, node) => parent !== null && children[parent].push(node));
  const [widths, centres] = [
    boxes.map((box) => box.width),
    boxes.map(() => /** @type {Point} */ ([0, 0])),
  ];
  const span = (/** @type {number[]} */ nodes) =>
    nodes.reduce((sum, node) => sum + widths[node] + gap, -gap);
  for (const node of indexes(parents.length).reverse())
    widths[node] = Math.max(widths[node], span(children[node]));
  /**
   * @param {number[]} nodes
   * @param {number} middle
   * @param {number} top
   */
  const place = (nodes, middle, top) => {
    let left = middle - span(nodes) / 2;
    const height = largest(nodes.map((node) => boxes[node].height));
    for (const node of nodes) {
      const below = children[node];
      place(below, left + widths[node] / 2, top + height + rise);
      const over = below.length
        ? (centres[below[0]][0] + centres[below[below.length - 1]][0]) / 2
        : left + widths[node] / 2;
      const half = boxes[node].width / 2;
      centres[node] = [
        Math.min(Math.max(over, left + half), left + widths[node] - half),
        top + boxes[node].height / 2,
      ];
      left += widths[node] + gap;
    }
  };
  const roots = indexes(parents.length).filter((node) => parents[node] === null);
  place(roots, span(roots) / 2, 0);
  return {
    centres,
    width: span(roots),
    height: largest(centres.map(([, y], node) => y + boxes[node].height / 2)),
  };
}

/**
 * Sugiyama's layers. An edge that skips layers bends through a stand-in in each.
 * @param {Box[]} nodes In an order in which only back edges lead to earlier nodes.
 * @param {[number, number][]} edges
 * @returns {Placement & { paths: string[], tags: Point[] }}
 */
function placeLayers(nodes, edges) {
  const [boxes, layerOf] = [[...nodes], nodes.map(() => 0)];
  const forward = edges.filter(([from, to]) => from < to).sort((a, b) => a[0] - b[0]);
  for (const [from, to] of forward) layerOf[to] = Math.max(layerOf[to], layerOf[from] + 1);
  const chains = edges.map(([from, to]) => {
    // A back edge passes beside both its ends.
    const [top, bottom] =
      from < to ? [layerOf[from] + 1, layerOf[to] - 1] : [layerOf[to], layerOf[from]];
    const stops = indexes(Math.max(0, bottom - top + 1)).map(
      (step) => (layerOf.push(top + step), boxes.push({ width: 0, height: 0 }) - 1),
    );
    return from < to ? [from, ...stops, to] : [to, ...stops, from];
  });
  const [above, below] = [0, 1].map(() => boxes.map(() => /** @type {number[]} */ ([])));
  const layers = indexes(largest(layerOf) + 1).map(() => /** @type {number[]} */ ([]));
  layerOf.forEach((layer, node) => layers[layer].push(node));
  for (const chain of chains)
    chain
      .slice(1)
      .forEach((node, index) => (above[node].push(chain[index]), below[chain[index]].push(node)));
  const xs = boxes.map(() => 0);
  for (let sweep = 0; sweep < 9; sweep++) {
    for (const layer of sweep % 2 ? [...layers].reverse() : layers) {
      const pulls = (/** @type {number} */ node) =>
        sweep > 5 ? [...above[node], ...below[node]] : (sweep % 2 ? below : above)[node];
      const mean = (/** @type {number} */ node) =>
        pulls(node).reduce(
          (sum, other) =>
            sum + xs[other] + (layerOf[other] === layerOf[node] && node >= nodes.length ? 1 : 0),
          0,
        ) / pulls(node).length;
      const wishes = new Map(
        layer.map((node) => [node, pulls(node).length ? mean(node) : xs[node]]),
      );
      layer.sort((a, b) => (wishes.get(a) ?? 0) - (wishes.get(b) ?? 0));
      spread(
        layer.map((node) => boxes[node].width + (node < nodes.length ? GAP : 14)),
        layer.map((node) => wishes.get(node) ?? 0),
      ).forEach((x, index) => (xs[layer[index]] = x));
    }
  }
  const left = -largest(boxes.map((box, node) => box.width / 2 - xs[node]));
  const heights = layers.map((layer) => largest(layer.map((node) => boxes[node].height)));
  const tops = [0];
  heights.forEach((height, layer) => tops.push(tops[layer] + height + 44));
  const centres = boxes.map(
    (_, node) =>
      /** @type {Point} */ ([xs[node] - left, tops[layerOf[node]] + heights[layerOf[node]] / 2]),
  );
  /**
   * Edges meet a box a little toward where they come from.
   * @param {number} node
   * @param {number} other
   * @param {number} side
   * @returns {Point}
   */
  const port = (node, other, side) => {
    const [[x, y], reach] = [centres[node], boxes[node].width / 3];
    return [
      x + Math.max(-reach, Math.min(reach, (centres[other][0] - x) / 3)),
      y + (side * boxes[node].height) / 2,
    ];
  };
  /**
   * @param {number} node
   * @param {number} side
   * @returns {Point}
   */
  const rim = (node, side, x = centres[node][0]) => [
    x,
    centres[node][1] + (side * heights[layerOf[node]]) / 2,
  ];
  const routes = chains.map((chain, index) => {
    const [first, last, stops] = [chain[0], chain[chain.length - 1], chain.slice(1, -1)];
    const through = stops.flatMap((stop) => [rim(stop, -1), rim(stop, 1)]);
    const isBack = edges[index][0] >= edges[index][1];
    const [start, end] = [
      port(first, chain[1], isBack ? -1 : 1),
      port(last, chain[chain.length - 2], isBack ? 1 : -1),
    ];
    const points = [
      start,
      rim(first, isBack ? -1 : 1, start[0]),
      ...through,
      rim(last, isBack ? 1 : -1, end[0]),
      end,
    ];
    return isBack ? points.reverse() : points;
  });
  // Near its start, a tag is clear of the edges that cross.
  const tags = routes.map(
    ([, [x1, y1], [x2, y2]]) =>
      /** @type {Point} */ ([x1 + (x2 - x1) * 0.2, y1 + (y2 - y1) * 0.33]),
  );
  const width = largest(boxes.map((box, node) => centres[node][0] + box.width / 2));
  return { centres, paths: routes.map(curve), tags, width, height: tops[layers.length] - 44 };
}

/**
 * The places nearest to those wished for, in order and with no overlap.
 * @param {number[]} widths
 * @param {number[]} wishes
 */
function spread(widths, wishes) {
  let end = 0;
  const packed = widths.map((width) => (end += width) - width / 2);
  /**
   * Runs that touch, and so move as one.
   * @type {{ sum: number, count: number }[]}
   */
  const runs = [];
  wishes.forEach((wish, index) => {
    const run = { sum: wish - packed[index], count: 1 };
    for (
      let last = runs.at(-1);
      last && last.sum / last.count > run.sum / run.count;
      last = runs.at(-1)
    ) {
      [run.sum, run.count] = [run.sum + last.sum, run.count + last.count];
      runs.pop();
    }
    runs.push(run);
  });
  return runs
    .flatMap((run) => indexes(run.count).map(() => run.sum / run.count))
    .map((shift, index) => packed[index] + shift);
}

/**
 * Straight within a layer, and curved between two.
 * @param {Point[]} points
 */
function curve(points) {
  const pieces = points.map(([x, y], index) => {
    if (index % 2) return Math.abs(y - points[index - 1][1]) < 0.5 ? "" : `L${x},${y}`;
    if (!index) return `M${x},${y}`;
    const [fromX, fromY] = points[index - 1];
    const turn = Math.abs(y - fromY) < 0.5 ? (index === 2 ? 26 : -26) : 0;
    return `C${fromX},${(fromY + y) / 2 + turn} ${x},${(fromY + y) / 2 + turn} ${x},${y}`;
  });
  return pieces.join("");
}

/**
 * @param {Point} centre
 * @param {Box} box
 * @param {Attributes} attributes
 */
function rectangle([x, y], { width, height }, attributes = {}) {
  return svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 7, ...attributes });
}

/**
 * @param {Point} at
 * @param {string} text
 * @param {string} [kind]
 */
function label([x, y], text, kind) {
  return svg("text", { x, y, class: kind }, text);
}

/**
 * @param {Point} from
 * @param {Point} to
 * @param {string} kind
 */
function segment([x1, y1], [x2, y2], kind) {
  return svg("line", { x1, y1, x2, y2, class: kind });
}

/**
 * Lets a click on a shape select its source.
 * @param {SVGElement} shape
 * @param {At} at
 */
function linked(shape, at) {
  shape.dataset.at = at.join();
  return fill(shape, { click: () => pick(at, shape) }, []);
}

/**
 * Marks the shapes that stand for a part of the source.
 * @param {HTMLElement} body
 * @param {At} at
 */
function markShapes(body, at) {
  const shapes = [...body.querySelectorAll("[data-at]")];
  const rows = shapes.map((shape) => ({
    text: "",
    at: /** @type {At} */ (shape.getAttribute("data-at")?.split(",").map(Number)),
  }));
  const found = new Set(counterparts(rows, at));
  shapes.forEach((shape, index) => shape.classList.toggle("marked", found.has(index)));
  return found.size > 0;
}

/**
 * Fits a drawing to its panel while it stays legible, and otherwise scrolls to its focus.
 * @param {HTMLElement} body
 * @param {Box} size
 * @param {(Child | Child[])[]} shapes
 */
function exhibit(body, { width, height }, ...shapes) {
  const [margin, unit] = [28, parseFloat(getComputedStyle(body).fontSize) / 14];
  const [fullWidth, fullHeight] = [width + 2 * margin, height + 2 * margin];
  const [across, down] = [
    (body.clientWidth - 18) / fullWidth,
    (body.clientHeight - 4) / fullHeight,
  ];
  const scale = Math.max(
    0.68 * unit,
    Math.min(across, down >= 0.68 * unit ? down : 0.9 * unit, 1.6 * unit),
  );
  const head = svg(
    "marker",
    {
      id: "arrow",
      viewBox: "0 0 10 10",
      refX: 9,
      refY: 5,
      markerWidth: 10,
      markerHeight: 10,
      markerUnits: "userSpaceOnUse",
      orient: "auto",
    },
    svg("path", { d: "M0,1L10,5L0,9z" }),
  );
  const attributes = {
    viewBox: `${-margin} ${-margin} ${fullWidth} ${fullHeight}`,
    width: fullWidth * scale,
    height: fullHeight * scale,
  };
  const { scrollLeft, scrollTop } = body;
  body.classList.add("drawing");
  body.replaceChildren(svg("svg", attributes, head, ...shapes));
  body.scrollTo(scrollLeft, scrollTop);
  (
    body.querySelector(".focus") ?? (scrollLeft + scrollTop ? null : body.querySelector(".node"))
  )?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/**
 * A tree of labels, each of one line or two.
 * @param {HTMLElement} body
 * @param {(number | null)[]} parents
 * @param {string[][]} texts
 * @param {(shape: SVGElement, node: number) => SVGElement} finish
 */
function exhibitTree(body, parents, texts, finish) {
  const half = texts.some((lines) => lines.length > 1) ? 21 : 15;
  const boxes = texts.map((lines) => ({
    width: largest(lines.map((line) => boxFor(line).width)),
    height: 2 * half,
  }));
  const placed = placeTree(parents, boxes, 10, 24);
  const edges = parents.map((parent, node) => {
    const [[x1, y1], [x2, y2]] = [placed.centres[parent ?? node], placed.centres[node]];
    return parent !== null && segment([x1, y1 + half], [x2, y2 - half], "edge");
  });
  const nodes = placed.centres.map((centre, node) =>
    finish(
      svg(
        "g",
        { class: "node" },
        rectangle(centre, boxes[node]),
        texts[node].map((line, at, { length }) =>
          label([centre[0], centre[1] + 17 * at - 8.5 * (length - 1)], line, at ? "small" : ""),
        ),
      ),
      node,
    ),
  );
  exhibit(body, placed, edges, nodes);
}
