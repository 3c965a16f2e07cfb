// What the browser tests do inside a page.

async function settled() {
  for (let waited; waited !== drawn; await waited) waited = drawn;
}

function click(element) {
  element?.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  return settled();
}

function press(key) {
  dispatchEvent(new KeyboardEvent("keydown", { key }));
  return settled();
}

function choose(id, value) {
  Object.assign(byId(id), { value }).dispatchEvent(new Event("input"));
  return settled();
}

function textOf(selector) {
  return [...document.querySelectorAll(selector)].map((found) => found.textContent).join(" ");
}

function address() {
  return new Promise((resolve) => setTimeout(() => resolve(location.hash), 300));
}

function middle(selector) {
  const all = document.querySelectorAll(selector);
  return all[all.length >> 1];
}

/** Clicks through every view, with a sample of its steps, and gives the views' names. */
async function tour() {
  const tabs = [...byId("views").children];
  for (const tab of tabs) {
    await choose("function", page.first_function);
    await click(tab);
    const steps = byId("stepper").hidden ? 0 : Number(byId("slider").max);
    for (let step = 1; step <= steps; step += Math.ceil(steps / 8)) await choose("slider", step);
    for (const key of ["End", "ArrowLeft", "ArrowDown", "ArrowUp"]) await press(key);
    const figure = byId("figure");
    if (!figure.querySelector(".row, .node, .message, .notice"))
      throw new Error(`${tab.textContent} is empty`);
    if (/="[^"]*NaN|undefined/.test(figure.innerHTML))
      throw new Error(`${tab.textContent} has a hole: ${figure.innerHTML}`);
    for (const part of [".row", ".node", ".bar", "tr"]) await click(middle(`#figure ${part}`));
    await click(middle("#source [data-at]"));
    await press(".");
  }
  for (const option of byId("beside").options) await choose("beside", option.value);
  for (const key of ["t", "+", "s", "["]) await press(key);
  return tabs.map((tab) => tab.textContent).join(", ");
}
