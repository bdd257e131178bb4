// What both panels of the explorer share. Every plot is SVG, so none needs WebGL.

const byId = (id) => document.getElementById(id);
const data = await unpacked("explorer-data").json();
document.head.append(element("script", await unpacked("plotly-code").text()));
const { ink, grey, pale, sequential } = data.style;
const REACH = 20; // pixels from a mark, within which the pointer names it

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const axis = (text) => ({ title: { text, standoff: 6 }, gridcolor: "#eee", zeroline: false, showline: true, linecolor: grey });

function unpacked(id) {
  const bytes = Uint8Array.from(atob(byId(id).textContent), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children); // strings become text, never markup
  return made;
}

// Pointing. Plotly's own hover names any of the marks that overlap, and on a phone it stays.

const marks = {}; // by plot: lists of {x, y, lines}. A mark of an earlier list is named before one of a later.
const hideTooltip = () => (byId("tooltip").hidden = true);

function point(id, event) {
  const box = byId(id).querySelector(".nsewdrag")?.getBoundingClientRect();
  if (!box || (event.pointerType === "mouse" && event.buttons)) return hideTooltip();
  const { xaxis, yaxis } = byId(id).layout;
  const share = (value, [low, high]) => (value - low) / (high - low);
  const distance = ({ x, y }) =>
    Math.hypot(box.left + share(x, xaxis.range) * box.width - event.clientX, box.bottom - share(y, yaxis.range) * box.height - event.clientY);
  const nearest = (list) => list.reduce((best, mark) => (distance(mark) < (best ? distance(best) : REACH) ? mark : best), null);
  const mark = marks[id].map(nearest).find(Boolean);
  if (!mark) return hideTooltip();
  const tooltip = byId("tooltip");
  tooltip.replaceChildren(element("b", mark.lines[0]), ...mark.lines.slice(1).map((line) => element("span", line)));
  tooltip.hidden = false;
  tooltip.style.left = `${Math.max(0, Math.min(event.clientX + 14, document.documentElement.clientWidth - tooltip.offsetWidth))}px`;
  tooltip.style.top = `${Math.max(0, event.clientY - tooltip.offsetHeight - 14)}px`;
}

for (const type of ["scroll", "resize", "pointerdown"]) addEventListener(type, hideTooltip, true);
for (const chart of document.querySelectorAll(".plot")) {
  for (const type of ["pointermove", "pointerup"]) chart.addEventListener(type, (event) => point(chart.id, event));
  chart.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && hideTooltip());
}

function plot(id, traces, layout, pointable, config = {}) {
  const shared = { font: { family: "system-ui, sans-serif", size: 12, color: ink }, hovermode: false, showlegend: false, dragmode: false };
  const quiet = { responsive: true, displayModeBar: false, displaylogo: false, showTips: false };
  marks[id] = pointable;
  hideTooltip();
  Plotly.react(id, traces, { ...shared, ...layout }, { ...quiet, ...config });
}

// Choosing a view

const wishes = {}; // the reader's last choice in each control, which comes back as soon as a view allows it

function watch(panel, show) {
  for (const control of byId(panel).querySelectorAll("select")) wishes[control.id] = control.value;
  byId(panel).addEventListener("input", ({ target }) => {
    wishes[target.id] = target.value;
    show();
  });
  show();
}

// The run, the kind of view and the stage that a panel's controls pick. If the kind wasn't measured at that stage,
// the controls move to one where it was, and a note says so.
function chosen(panel) {
  const run = data.runs[byId(`${panel}-run`).value];
  const kind = byId(`${panel}-kind`).value;
  const { views, problem } = run[panel][kind];
  const wished = [];
  let stages = Object.keys(views).map((stage) => stage.split("."));
  const controls = ["side", "layer"].map((name) => byId(`${panel}-${name}`));
  for (const [index, control] of controls.entries()) {
    const allowed = new Set(stages.map((stage) => stage[index]));
    wished.push(wishes[control.id]);
    control.value = problem || allowed.has(wished[index]) ? wished[index] : stages[0][index];
    for (const option of control.options) option.disabled = !allowed.has(option.value);
    stages = stages.filter((stage) => stage[index] === control.value);
  }
  const stage = controls.map((control) => control.value).join(".");
  const [side, layer] = controls.map((control) => control.selectedOptions[0].text);
  const moved = `“${byId(`${panel}-kind`).selectedOptions[0].text}” isn't measured where you were, so this is ${side}; layer: ${layer}.`;
  byId(`${panel}-moved`).textContent = stage === wished.join(".") ? "" : moved;
  byId(`${panel}-source`).textContent = `From: ${run.description}.${run.explored ? " Our rules were made after a look at this run." : ""}`;
  return { run, kind, stage, view: views[stage] ?? { problem } };
}

function showProblem(panel, view) {
  hideTooltip();
  byId(panel).classList.toggle("problem", "problem" in view);
  byId(`${panel}-summary`).textContent = view.problem ?? "";
  return "problem" in view;
}
