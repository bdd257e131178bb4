// The explorer's panel for words. words.py makes its views.

const LISTED = 10; // words that are named beside the map
const GLYPHS = { circle: "●", square: "■", "triangle-up": "▲", diamond: "◆", "triangle-down": "▼", "triangle-left": "◀", "triangle-right": "▶", cross: "✚", x: "✖", star: "★" };

// Plotly reads tags, entities and TeX in its text. A numeric entity always comes out as its character.
const literal = (text) => text.replace(/[&<>$%]/g, (sign) => `&#${sign.charCodeAt(0)};`);

// Without case or accents. Going through upper case folds ß to ss, and final sigma to sigma.
const folded = (text) =>
  [...text.normalize("NFKC").toLowerCase()]
    .map((letter) => letter.toUpperCase().toLowerCase())
    .join("")
    .normalize("NFD")
    .replace(/\p{Mn}/gu, "");

let drawnMap; // which map is shown, since a zoom lasts while that is the same

function showMap() {
  const { run, kind, stage, view } = chosen("map");
  if (showProblem("map", view)) return;
  const [side] = stage.split(".");
  const { forms, counts, gold } = run.words[side];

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
    const lines = [forms[row], counted(counts[row], "time"), ...(tag ? [tag.name] : []), cluster.name.split(":")[0]];
    return { x, y: view.points[1][index], form: forms[row], lines, group: byGold ? tag : cluster };
  });
  const matches = search(words, (query) => whyAbsent(query, run, side, view));
  const map = `${byId("map-run").value} ${kind} ${stage}`;
  drawMap(view, groups, words, matches, map === drawnMap ? zoomOn(matches[0]) : {});
  drawnMap = map;
  byId("map-summary").textContent = `${view.summary} ${byGold ? "" : clusters.summary}`;
}

// Lists and returns the words that hold the query: the word itself first, and then the commonest.
function search(words, explain) {
  const typed = byId("search").value.trim();
  const query = folded(typed);
  const closeness = (word) => (word.form === typed) + (folded(word.form) === query);
  const matches = query ? words.filter((word) => folded(word.form).includes(query)).sort((a, b) => closeness(b) - closeness(a)) : [];
  const listed = (query ? matches : words).slice(0, LISTED);
  byId("matches").replaceChildren(...listed.map(({ form, lines }) => element("li", element("b", form), element("span", lines.slice(1).join(" · ")))));
  let count = `The commonest of ${counted(words.length, "word")}:`;
  if (query) count = `${counted(matches.length, "word")} found${matches.length > LISTED ? `, and ${LISTED} listed` : ""}.`;
  byId("match-count").textContent = count;

  const [cause, sentence] = query && !matches.some(closeness) ? explain(query) : ["", ""];
  byId("absent").dataset.cause = cause;
  byId("absent").textContent = sentence && `“${typed}” ${sentence}`;
  byId("cross").hidden = cause !== "other side";
  return matches;
}

// The cause, and the rest of a sentence about the word.
function whyAbsent(query, run, side, view) {
  const other = side === "encoder" ? "decoder" : "encoder";
  const among = (forms) => forms.some((form) => folded(form) === query);
  const { forms, letters } = run.words[side];
  if (among(forms)) return ["this map", `is on the PCA map, but not on this one. ${view.holds}`];
  if (among(run.words[other].forms)) return ["other side", `is among the ${other}'s words (${data.languages[other]}), and this map has the ${side}'s (${data.languages[side]}).`];
  if (!/^[\p{L}\p{M}]+$/u.test(query)) return ["not letters", "isn't on the map, which has single words of letters alone."];
  if ([...query.normalize("NFC")].length < letters) return ["short", `isn't on the map, which has words of ${letters} letters or more, as the paper's does.`];
  const unsampled = `the ${counted(run.sentences, "sentence")} that were measured don't have it`;
  if (among(data.vocabularies[side])) return ["unsampled", `is in the model's vocabulary, but ${unsampled}.`];
  if (among(data.vocabularies[other])) return ["other vocabulary", `is in the ${other}'s vocabulary (${data.languages[other]}) only, and ${unsampled}.`];
  return ["pieces", "is too rare for the model's vocabulary. The model reads it in pieces, and the map has whole words."];
}

// The reader's zoom, moved to the word if that is out of sight.
function zoomOn(word) {
  const ranges = {};
  for (const name of ["x", "y"]) {
    const { autorange, range: [low, high] } = byId("words").layout[`${name}axis`];
    const margin = (high - low) / 20;
    const shift = !word || (low + margin < word[name] && word[name] < high - margin) ? 0 : word[name] - (low + high) / 2;
    if (!autorange) ranges[name] = { range: [low + shift, high + shift] };
  }
  return ranges;
}

function drawMap(view, groups, words, matches, ranges) {
  const trace = (members, marker) => ({ x: members.map((word) => word.x), y: members.map((word) => word.y), mode: "markers", marker });
  const size = words.length > 500 ? 6 : 9;
  const drawn = groups.map((group) => ({ ...group, members: words.filter((word) => word.group === group) })).filter((group) => group.members.length);
  const look = (group) => ({ color: group.colour, symbol: group.symbol, size, line: { color: ink, width: 0.2 } });
  const traces = drawn.map((group) => ({ ...trace(group.members, look(group)), opacity: matches.length ? 0.3 : 0.8 }));
  traces.reverse(); // the untagged words come last, and lie underneath
  if (matches.length) {
    const [color, symbol] = ["colour", "symbol"].map((key) => matches.map((word) => word.group[key]));
    traces.push(trace(matches, { color, symbol, size: size + 4, line: { color: ink, width: 1.2 } }));
  }
  const annotations = matches.slice(0, LISTED).map(({ x, y, form }) => (
    { x, y, text: literal(form), showarrow: false, yshift: 16, bgcolor: "rgba(255,255,255,0.8)", borderpad: 0 }
  )).reverse();
  const layout = {
    margin: { l: 48, r: 4, t: 50, b: 40 }, // the buttons stand above the words
    xaxis: { ...axis(view.axes[0]), ...ranges.x },
    yaxis: { ...axis(view.axes[1]), ...ranges.y },
    annotations,
    dragmode: matchMedia("(pointer: coarse)").matches ? false : (byId("words").layout?.dragmode ?? "zoom"), // a finger scrolls the page
    modebar: { color: grey, activecolor: ink, bgcolor: "white" },
  };
  // Naming the buttons leaves out Plotly's own, one of which uploads the chart.
  const buttons = { displayModeBar: true, modeBarButtons: [["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d", "autoScale2d"]] };
  plot("words", traces, layout, [matches, words], buttons);
  for (const event of ["plotly_afterplot", "plotly_relayout"]) {
    byId("words").removeListener(event, thinLabels);
    byId("words").on(event, thinLabels);
  }
  thinLabels();

  const entry = (group) => {
    const glyph = element("b", `${GLYPHS[group.symbol]}\ufe0e`); // never as an emoji
    glyph.style.color = group.colour;
    return element("li", glyph, `${group.name} (${counted(group.members.length, "word")})`);
  };
  byId("legend").replaceChildren(...drawn.map(entry));
}

// Hide each name that a better match's would cover. It comes back when a zoom makes room.
function thinLabels() {
  const shown = [];
  for (const label of [...byId("words").querySelectorAll(".annotation")].reverse()) {
    const box = label.querySelector("text")?.getBoundingClientRect();
    if (!box) continue; // it is outside the zoom
    const covered = shown.some((other) => box.left < other.right && other.left < box.right && box.top < other.bottom && other.top < box.bottom);
    label.style.visibility = covered ? "hidden" : "";
    if (!covered) shown.push(box);
  }
}

byId("cross").addEventListener("click", () => {
  byId("map-kind").value = "pca"; // the one map that has every word
  wishes["map-side"] = byId("map-side").value === "encoder" ? "decoder" : "encoder";
  showMap();
});
watch("map", showMap);
