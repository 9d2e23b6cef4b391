// busy.js draws how many people a server usually has in each hour of the reader's day.

// busyChart takes 24 numbers from 00:00 UTC on, in tenths of a person, with -1 for an hour that no crawl has seen.
function busyChart(tenths) {
  const byUTCHour = tenths.map((n) => (n < 0 ? null : n / 10));
  if (!byUTCHour.some((people) => people !== null)) return null;
  const w = words();
  // start is the time of day in the reader's zone, which may be half or three quarters of an hour off the full hours.
  const offset = -new Date().getTimezoneOffset() * MINUTE;
  const hours = byUTCHour.map((people, hour) => ({ people, start: (hour * HOUR + offset + DAY) % DAY })).sort((a, b) => a.start - b.start);
  const peak = Math.max(...hours.map(({ people }) => people));
  const thisHour = hours.findIndex(({ start }) => (start - offset + DAY) % DAY === new Date().getUTCHours() * HOUR);

  const bars = hours.map(({ people }) => styled(el(people === null ? "span.unseen-hour" : "span"), { "--share": people / (peak || 1) }));
  const readout = el("p.readout");
  const plot = el("div.hours", bars);
  makeReadable(plot, w.busyTitle, readout, bars.map((_, i) => (i + 0.5) / bars.length), thisHour, (index) => {
    bars.forEach((bar, i) => bar.classList.toggle("chosen", i === index));
    const { people, start } = hours[index];
    const span = `${locale.clock.format(start)}–${locale.clock.format(start + HOUR)}`;
    return [el("b", span), " ", people === null ? w.hourUnseen : w.usualPeople(number(people))];
  });
  return el("section.busy",
    el("h4", w.busyTitle),
    el("p.note", w.yourTime(timeZoneName())),
    readout,
    plot,
    el("div.hour-axis", [0, 6, 12, 18].map((index) => el("span", locale.clock.format(hours[index].start)))),
  );
}
