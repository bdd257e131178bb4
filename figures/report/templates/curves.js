// The explorer's panel for the shape of position. curves.py makes its views.

const STEP = 10; // degrees for each press of an arrow key

let curve;
let camera;
let aim = "side"; // how the camera follows each curve's fitted axis; null once the reader has turned it
let frame; // the animation's next frame, while the curve turns by itself

function showCurve() {
  const { run, kind, stage, view } = chosen("curve");
  const slider = byId("epoch");
  slider.disabled = kind !== "long" || !run.epochs.length;
  const final = slider.disabled || slider.value === slider.max;
  slider.max = run.epochs.length;
  if (final) slider.value = slider.max;
  const epoch = run.epochs[slider.value]; // the slider's last stop is past the list's end
  byId("epoch-name").textContent = slider.ariaValueText = epoch ? `${epoch.epoch}` : "final weights";
  byId("epoch-note").textContent = epochNote(run, kind, epoch);
  byId("epoch-source").textContent = epoch && run.recorded ? "The epochs are recorded, not measured afresh." : "";

  curve = epoch ? epoch.views[stage] : view;
  byId("verdict").textContent = curve.verdict ?? "not measured";
  byId("verdict").className = `verdict ${byId("verdict").textContent.replaceAll(" ", "-")}`;
  byId("verdict-reason").textContent = curve.reason ?? "";
  if (showProblem("curve", curve)) return;
  byId("curve-summary").textContent = curve.summary;
  look(aim);
  drawPlane();
}

function epochNote(run, kind, epoch) {
  if (!run.epochs.length) return "This run has no measurements of its epochs.";
  if (kind !== "long") return "To follow the epochs, choose long sentences.";
  return epoch?.epoch === 0 ? "Epoch 0 is before training." : "The epochs are measured on fewer sentences, so they are noisier.";
}

// Aim the camera from the "side" of the fitted axis, or "along" it. A curve with no fit has PC3 for an axis.
function look(way) {
  aim = way;
  for (const button of ["side", "along"]) byId(button).ariaPressed = aim === button;
  if (aim) {
    const [x, y, z] = curve.axis ?? [0, 0, 1];
    const [azimuth, elevation] = [Math.atan2(y, x), Math.atan2(z, Math.hypot(x, y))].map((angle) => (angle * 180) / Math.PI);
    camera = aim === "along" ? { azimuth, elevation } : { azimuth: ((azimuth + 450) % 360) - 180, elevation: 0 };
  }
  drawSpace();
}

function curveTrace(x, y, marker = {}) {
  const positions = x.map((_, index) => curve.first + index);
  return { x, y, mode: "lines+markers", line: { color: grey, width: 1 }, marker: { color: positions, colorscale: sequential, size: 7, ...marker } };
}

function curveMarks(x, y) {
  const scores = (index) => curve.points.map((column, n) => `PC${n + 1} ${column[index]}`);
  return [x.map((_, index) => ({ x: x[index], y: y[index], lines: [`position ${curve.first + index}`, ...scores(index)] }))];
}

function drawPlane() {
  const colorbar = { title: { text: "position" }, thickness: 10, len: 0.8, outlinewidth: 0 };
  const [x, y] = curve.points;
  const layout = {
    margin: { l: 48, r: 0, t: 8, b: 40 },
    xaxis: { ...axis("PC1"), fixedrange: true },
    yaxis: { ...axis("PC2"), fixedrange: true, scaleanchor: "x" },
  };
  plot("plane", [curveTrace(x, y, { colorbar })], layout, curveMarks(x, y));
}

// The curve in a cube from -1 to 1, projected along the camera's direction.
function drawSpace() {
  const [turn, tilt] = [camera.azimuth, camera.elevation].map((degrees) => (degrees * Math.PI) / 180);
  const right = [-Math.sin(turn), Math.cos(turn), 0];
  const up = [-Math.sin(tilt) * Math.cos(turn), -Math.sin(tilt) * Math.sin(turn), Math.cos(tilt)];
  const eye = [Math.cos(tilt) * Math.cos(turn), Math.cos(tilt) * Math.sin(turn), Math.sin(tilt)];
  const along = (direction, points) => points.map((point) => point && point.reduce((sum, value, n) => sum + value * direction[n], 0));
  const flat = (points) => ({ x: along(right, points), y: along(up, points) });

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
  const { x, y } = flat(points);
  const middle = ends.map(([low, high]) => -(low + high) / 2 / reach); // of the points, whose mean is 0
  const fitted = curve.axis ? [-1.2, 1.2].map((end) => curve.axis.map((value, n) => middle[n] + (end * value) / Math.hypot(...curve.axis))) : [];
  const traces = [
    { ...flat(grid), mode: "lines", line: { color: pale, width: 1 } },
    { ...flat(fitted), mode: "lines", line: { color: ink, width: 1, dash: "dash" } },
    { ...flat(names), mode: "text", text: ["PC1", "PC2", "PC3"], cliponaxis: false },
    curveTrace(x, y, { size, opacity: 1, line: { width: 0 } }),
  ];
  const hidden = { visible: false, fixedrange: true, range: [-1.75, 1.75] };
  plot("space", traces, { margin: { l: 0, r: 0, t: 0, b: 0 }, xaxis: hidden, yaxis: { ...hidden, scaleanchor: "x" } }, curveMarks(x, y));
  const angles = `Elevation ${Math.round(camera.elevation)}°, azimuth ${Math.round(camera.azimuth)}°`.replaceAll("-", "−");
  byId("camera").textContent = `${angles}. The cube is ${Number((2 * reach).toPrecision(3))} wide.`;
}

function turnBy(across, down) {
  camera.azimuth = ((camera.azimuth - across + 540) % 360) - 180;
  camera.elevation = Math.max(-90, Math.min(90, camera.elevation + down));
  if (curve.points) look(null);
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
  for (const way of ["side", "along"]) {
    byId(way).addEventListener("click", () => {
      spin(false);
      look(way);
    });
  }
  watch("curve", showCurve);
}

startCurves();
