// chart.js plots one series over time, and lets a pointer, a finger or the arrow keys read any plot.

// chart takes points of {time, value}, oldest first.
function chart(points, title) {
  if (points.length < 2) return el("p.note.no-plot", words().noHistory);
  const [start, end] = [points[0].time, points.at(-1).time];
  const top = axisTop(Math.max(...points.map((point) => point.value)));
  const x = (point) => (100 * (point.time - start)) / (end - start || 1);
  const y = (point) => 100 - (100 * point.value) / top;

  // Each run repeats its first point, so that a run of one still shows as a dot.
  const runs = splitAtGaps(points).map((run) => ({ run, path: [run[0], ...run].map((point) => `${x(point)},${y(point)}`).join("L") }));
  const picture = svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true },
    svg("path", { class: "grid", d: "M0,0H100M0,50H100M0,100H100" }),
    svg("path", { class: "area", d: runs.map(({ run, path }) => `M${path}V100H${x(run[0])}Z`).join("") }),
    svg("path", { class: "line", d: runs.map(({ path }) => `M${path}`).join("") }),
  );
  const readout = el("p.readout");
  const dot = el("span.dot");
  const plot = el("div.plot", picture, dot);
  makeReadable(plot, title, readout, points.map((point) => x(point) / 100), points.length - 1, (index) => {
    styled(dot, { left: `${x(points[index])}%`, top: `${y(points[index])}%` });
    return [el("b", number(points[index].value)), " ", dateTime(points[index].time)];
  });

  const [tickFormat, ticks] = end - start > 72 * HOUR ? [locale.days, [0, 1 / 3, 2 / 3, 1]] : [locale.hours, [0, 1 / 2, 1]];
  return el("div.chart",
    readout,
    el("div.y-axis", [top, top / 2, 0].map((value) => el("span", number(value)))),
    plot,
    el("div.x-axis", ticks.map((share) => el("span", tickFormat.format(start + (end - start) * share)))),
  );
}

// makeReadable lets the reader choose one of a plot's points. positions are their shares of its width, and resting is the
// one that shows when none is chosen. show highlights a point and returns its reading.
function makeReadable(plot, title, readout, positions, resting, show) {
  const last = positions.length - 1;
  fill(plot, { tabindex: 0, role: "slider", "aria-label": title, "aria-valuemin": 0, "aria-valuemax": last, "data-key": `plot ${title}` }, []);
  let chosen;
  const choose = (index) => {
    chosen = Math.max(0, Math.min(index, last));
    readout.replaceChildren(...show(chosen));
    fill(plot, { "aria-valuenow": chosen, "aria-valuetext": readout.textContent }, []);
  };
  const point = (event) => {
    const box = plot.getBoundingClientRect();
    const distances = positions.map((share) => Math.abs(share - (event.clientX - box.left) / box.width));
    choose(distances.indexOf(Math.min(...distances)));
  };
  plot.addEventListener("pointerdown", point);
  plot.addEventListener("pointermove", point);
  // Lifting a finger also fires pointerleave, and must not clear the reading.
  plot.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && choose(resting));
  plot.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, PageDown: -24, PageUp: 24, Home: -last, End: last }[event.key];
    // With a modifier, the key is the browser's: Alt+Left goes back.
    if (!step || hasModifier(event)) return;
    event.preventDefault();
    choose(chosen + step);
  });
  choose(resting);
}

// axisTop returns a round number of at least most, whose half is whole.
function axisTop(most) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(most, 1)));
  return [1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10].map((step) => Math.round(step * unit)).find((top) => top >= most && top % 2 === 0);
}

// splitAtGaps breaks the line where crawls are missing, so that an outage shows.
function splitAtGaps(points) {
  const gaps = points.slice(1).map((point, i) => point.time - points[i].time);
  const usual = [...gaps].sort((a, b) => a - b)[gaps.length >> 1];
  const runs = [[points[0]]];
  gaps.forEach((gap, i) => {
    if (gap > Math.max(4 * usual, 6 * HOUR)) runs.push([]);
    runs.at(-1).push(points[i + 1]);
  });
  return runs;
}
