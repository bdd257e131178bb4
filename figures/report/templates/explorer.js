// Draws what figures/explorer.py gives. Every plot is SVG, so none needs WebGL.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("explorer-data").textContent);
const { ink, grey, pale, sequential } = data.style;
const LISTED = 10; // words that are named beside the map
const STEP = 10; // degrees for each press of an arrow key
const GLYPHS = { circle: "●", square: "■", "triangle-up": "▲", diamond: "◆", "triangle-down": "▼", cross: "✚", x: "✖", star: "★" };

// Plotly reads tags, entities and TeX in its text. A numeric entity always comes out as its character.
const literal = (text) => text.replace(/[&<>$%]/g, (sign) => `&#${sign.charCodeAt(0)};`);

// As the tokenizer spells words. Going through upper case folds ß to ss, and final sigma to sigma.
const folded = (text) =>
  [...text.normalize("NFKC").toLowerCase()]
    .map((letter) => letter.toUpperCase().toLowerCase())
    .join("")
    .normalize("NFD")
    .replace(/\p{Mn}/gu, "");

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children); // strings become text, never markup
  return made;
}

function plot(id, traces, layout, config = {}) {
  const shared = {
    font: { family: "system-ui, sans-serif", size: 12, color: ink },
    hoverlabel: { bgcolor: "white", bordercolor: grey, font: { color: ink }, align: "left" },
    hovermode: "closest",
    showlegend: false,
    dragmode: false,
  };
  const quiet = { responsive: true, displayModeBar: false, displaylogo: false, showTips: false };
  Plotly.react(id, traces, { ...shared, ...layout }, { ...quiet, ...config });
}

const axis = (text) => ({ title: { text, standoff: 6 }, gridcolor: "#eee", zeroline: false, showline: true, linecolor: grey });

// The stage that a panel's controls pick. A kind that was measured at one side or layer only holds that control there.
function chosenStage(panel, views) {
  return ["side", "layer"]
    .map((name, index) => {
      const control = byId(`${panel}-${name}`);
      const measured = new Set(Object.keys(views).map((stage) => stage.split(".")[index]));
      control.disabled = measured.size === 1;
      if (control.disabled) [control.value] = measured;
      return control.value;
    })
    .join(".");
}

function showProblem(panel, view) {
  byId(panel).classList.toggle("problem", "problem" in view);
  byId(`${panel}-summary`).textContent = view.problem ?? "";
  return "problem" in view;
}

// Curves

let curve;
let camera = { ...data.camera };
let frame; // the animation's next frame, while the curve turns by itself

function showCurve() {
  const kind = byId("curve-kind").value;
  const stage = chosenStage("curve", data.curves[kind].views);
  const slider = byId("epoch");
  slider.disabled = kind !== "long" || !data.epochs.length;
  if (slider.disabled) slider.value = slider.max;
  const epoch = data.epochs[slider.value]; // the slider's last stop is past the list's end
  byId("epoch-name").textContent = slider.ariaValueText = epoch ? `${epoch.epoch}` : "final weights";
  byId("epoch-note").textContent = epochNote(kind, epoch);

  curve = (epoch ?? data.curves[kind]).views[stage];
  if (showProblem("curve", curve)) return;
  const verdict = curve.verdict
    ? [element("b", `The helix test says “${curve.verdict}”.`), ` ${curve.reason ?? ""} `]
    : [kind === "long" ? "" : "The helix test is run on long sentences only. "];
  byId("curve-summary").replaceChildren(...verdict, curve.summary);
  drawSpace();
  drawPlane();
}

function epochNote(kind, epoch) {
  if (!data.epochs.length) return "No epochs were measured: that needs a run that kept the weights of its epochs.";
  if (kind !== "long") return "Epochs were measured on long sentences only.";
  const recorded = data.recorded ? " They are recorded, not measured afresh." : "";
  if (epoch?.epoch === 0) return `Epoch 0 is before training.${data.recorded ? " It is recorded, not measured afresh." : ""}`;
  return `The epochs are measured on a smaller sample than the final weights, so they are noisier.${recorded}`;
}

function curveTrace(x, y, marker = {}) {
  const positions = x.map((_, index) => curve.first + index);
  const scores = (index) => curve.points.map((column, n) => `PC${n + 1} ${column[index]}`).join("<br>");
  return {
    x,
    y,
    mode: "lines+markers",
    line: { color: grey, width: 1 },
    marker: { color: positions, colorscale: sequential, size: 7, ...marker },
    hovertext: positions.map((position, index) => `<b>position ${position}</b><br>${scores(index)}`),
    hoverinfo: "text",
  };
}

function drawPlane() {
  const colorbar = { title: { text: "position" }, thickness: 10, len: 0.8, outlinewidth: 0 };
  plot("plane", [curveTrace(curve.points[0], curve.points[1], { colorbar })], {
    margin: { l: 48, r: 0, t: 8, b: 40 },
    xaxis: { ...axis("PC1"), fixedrange: true },
    yaxis: { ...axis("PC2"), fixedrange: true, scaleanchor: "x" },
  });
}

// The curve in a cube from -1 to 1, projected along the camera's direction. The angles mean what Matplotlib's do.
function drawSpace() {
  const [turn, tilt] = [camera.azimuth, camera.elevation].map((degrees) => (degrees * Math.PI) / 180);
  const right = [-Math.sin(turn), Math.cos(turn), 0];
  const up = [-Math.sin(tilt) * Math.cos(turn), -Math.sin(tilt) * Math.sin(turn), Math.cos(tilt)];
  const eye = [Math.cos(tilt) * Math.cos(turn), Math.cos(tilt) * Math.sin(turn), Math.sin(tilt)];
  const along = (direction, points) => points.map((point) => point && point.reduce((sum, value, n) => sum + value * direction[n], 0));
  const flat = (points) => ({ x: along(right, points), y: along(up, points), hoverinfo: "skip" });

  const ends = curve.points.map((column) => [Math.min(...column), Math.max(...column)]);
  const reach = 0.55 * Math.max(...ends.map(([low, high]) => high - low));
  const points = curve.points[0].map((_, index) => ends.map(([low, high], n) => (curve.points[n][index] - (low + high) / 2) / reach));

  const far = eye.map((value) => (value > 0 ? -1 : 1)); // the three walls behind the curve
  const grid = [0, 1, 2].flatMap((wall) =>
    [1, 2].flatMap((offset) =>
      [-1, -0.5, 0, 0.5, 1].flatMap((place) => [
        ...[-1, 1].map((end) => [0, 1, 2].map((n) => (n === wall ? far[n] : n === (wall + offset) % 3 ? place : end))),
        null, // lifts the pen
      ]),
    ),
  );
  const names = [[0, -1.3 * far[1], 1.1 * far[2]], [-1.3 * far[0], 0, 1.1 * far[2]], [1.14 * far[0], -1.14 * far[1], 0]];
  const size = along(eye, points).map((nearness) => 7 + 2 * nearness);
  const traces = [
    { ...flat(grid), mode: "lines", line: { color: pale, width: 1 } },
    { ...flat(points.map(([x, y]) => [x, y, -1])), mode: "lines", line: { color: "#bbb", width: 1.5 } },
    { ...flat(names), mode: "text", text: ["PC1", "PC2", "PC3"], cliponaxis: false },
    curveTrace(along(right, points), along(up, points), { size, opacity: 1, line: { width: 0 } }),
  ];
  const hidden = { visible: false, fixedrange: true, range: [-1.75, 1.75] };
  plot("space", traces, { margin: { l: 0, r: 0, t: 0, b: 0 }, xaxis: hidden, yaxis: { ...hidden, scaleanchor: "x" } });
  const angles = `Elevation ${Math.round(camera.elevation)}°, azimuth ${Math.round(camera.azimuth)}°`.replaceAll("-", "−");
  byId("camera").textContent = `${angles}. The cube is ${Number((2 * reach).toPrecision(3))} wide.`;
}

function turnBy(across, down) {
  camera.azimuth = ((camera.azimuth - across + 540) % 360) - 180;
  camera.elevation = Math.max(-90, Math.min(90, camera.elevation + down));
  if (curve.points) drawSpace();
}

function spin(on) {
  byId("spin").ariaPressed = on;
  cancelAnimationFrame(frame);
  let before;
  const step = (now) => {
    turnBy(0.03 * Math.min(now - (before ?? now), 200), 0); // 30° a second
    before = now;
    frame = requestAnimationFrame(step);
  };
  if (on) frame = requestAnimationFrame(step);
}

function startCurves() {
  let held; // the pointer's last event, while it drags the cube
  byId("space").addEventListener("pointerdown", (event) => (held = event.button ? null : event));
  for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => (held = null));
  addEventListener("pointermove", (event) => {
    if (held?.pointerId !== event.pointerId) return;
    turnBy((event.clientX - held.clientX) / 2, (event.clientY - held.clientY) / 2);
    held = event;
  });
  byId("space").addEventListener("keydown", (event) => {
    const move = { ArrowLeft: [-STEP, 0], ArrowRight: [STEP, 0], ArrowUp: [0, -STEP], ArrowDown: [0, STEP] }[event.key];
    if (!move || event.altKey || event.metaKey) return;
    event.preventDefault();
    turnBy(...move);
  });
  byId("spin").addEventListener("click", () => spin(byId("spin").ariaPressed !== "true"));
  byId("reset").addEventListener("click", () => {
    spin(false);
    camera = { ...data.camera };
    drawSpace();
  });
  byId("curve").addEventListener("input", showCurve);
  showCurve();
}

// Words

function showMap() {
  const kind = byId("map-kind").value;
  const stage = chosenStage("map", data.maps[kind].views);
  const view = data.maps[kind].views[stage];
  const { forms, counts, gold } = data.words[stage.split(".")[0]];
  if (showProblem("map", view)) return;

  const choice = byId("colouring");
  const goldOption = choice.querySelector("[value=gold]");
  goldOption.disabled = !gold;
  goldOption.textContent = gold ? "Gold class" : "Gold class (no tags)";
  if (!gold && choice.value === "gold") choice.value = "first";
  const byGold = choice.value === "gold";
  const clusters = view[byGold ? "first" : choice.value];
  const { groups } = byGold ? gold : clusters;

  const words = view.points[0].map((x, index) => {
    const row = view.rows?.[index] ?? index;
    const cluster = clusters.groups[clusters.labels[index]];
    const tag = gold?.groups[gold.labels[row]];
    const facts = [counted(counts[row], "time"), ...(tag ? [tag.name] : []), cluster.name.split(":")[0]];
    return { x, y: view.points[1][index], form: forms[row], facts, group: byGold ? tag : cluster };
  });
  const matches = search(words);
  drawMap(view, groups, words, matches, `${kind} ${stage}`);
  byId("map-summary").textContent = `${view.summary} ${byGold ? "" : clusters.summary}`;
}

// Lists and returns the words that hold the query: the word itself first, and then the commonest. Null without a query.
function search(words) {
  const query = folded(byId("search").value.trim());
  const exact = (word) => folded(word.form) === query;
  const matches = query ? words.filter((word) => folded(word.form).includes(query)).sort((a, b) => exact(b) - exact(a)) : null;
  const listed = (matches ?? words).slice(0, LISTED);
  byId("matches").replaceChildren(...listed.map((word) => element("li", element("b", word.form), element("span", word.facts.join(" · ")))));
  let count = `The commonest of ${counted(words.length, "word")}:`;
  if (matches) count = `${counted(matches.length, "word")} found${matches.length > LISTED ? `, and ${LISTED} listed` : ""}.`;
  if (matches?.length === 0) count = "No such word on this map. It leaves out short words, word pieces, and words that the sample lacks.";
  byId("match-count").textContent = count;
  return matches;
}

function drawMap(view, groups, words, matches, uirevision) {
  const trace = (members, marker) => ({
    x: members.map((word) => word.x),
    y: members.map((word) => word.y),
    hovertext: members.map((word) => [`<b>${literal(word.form)}</b>`, ...word.facts.map(literal)].join("<br>")),
    hoverinfo: "text",
    mode: "markers",
    marker,
  });
  const size = words.length > 500 ? 6 : 9;
  const drawn = groups.map((group) => ({ ...group, members: words.filter((word) => word.group === group) })).filter((group) => group.members.length);
  const look = (group) => ({ color: group.colour, symbol: group.symbol, size, line: { color: ink, width: 0.2 } });
  const traces = drawn.map((group) => ({ ...trace(group.members, look(group)), opacity: matches?.length ? 0.3 : 0.8 }));
  traces.reverse(); // the untagged words come last, and lie underneath
  if (matches?.length) {
    const [color, symbol] = ["colour", "symbol"].map((key) => matches.map((word) => word.group[key]));
    traces.push(trace(matches, { color, symbol, size: size + 4, line: { color: ink, width: 1.2 } }));
  }
  const annotations = (matches ?? []).slice(0, LISTED).map(({ x, y, form }) => (
    { x, y, text: literal(form), showarrow: false, yshift: 16, bgcolor: "rgba(255,255,255,0.8)", borderpad: 0 }
  )).reverse();
  const layout = {
    margin: { l: 48, r: 4, t: 30, b: 40 },
    xaxis: axis(view.axes[0]),
    yaxis: axis(view.axes[1]),
    annotations,
    dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom", // a finger scrolls the page
    modebar: { color: grey, activecolor: ink, bgcolor: "white" },
    uirevision, // the zoom lasts while the map is the same
  };
  // Naming the buttons leaves out Plotly's own, one of which uploads the chart.
  plot("words", traces, layout, { displayModeBar: true, modeBarButtons: [["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d", "autoScale2d"]] });

  const entry = (group) => {
    const glyph = element("b", `${GLYPHS[group.symbol]}\ufe0e`); // never as an emoji
    glyph.style.color = group.colour;
    return element("li", glyph, `${group.name} (${counted(group.members.length, "word")})`);
  };
  byId("legend").replaceChildren(...drawn.map(entry));
}

if (byId("curve")) startCurves();
if (byId("map")) {
  byId("map").addEventListener("input", showMap);
  showMap();
}
