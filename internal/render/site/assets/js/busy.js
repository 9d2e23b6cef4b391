// busy.js draws how many people a server usually has in each hour of the reader's day.

// An hour with this share of the peak is among the busiest, and a day whose every hour has the second share is even.
const BUSIEST_SHARE = 0.97;
const EVEN_SHARE = 0.85;
const MOST_BUSY_SPANS = 3;
// The busiest time is known once crawls have seen this many hours, and have left no longer gap than this.
// That holds for a list that is crawled every three hours, and for a server that is off for a short night.
const LEAST_SEEN_HOURS = 8;
const MOST_UNSEEN_IN_A_ROW = 6;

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
    const { people } = hours[index];
    return [el("b", timeSpan(hours[index], hours[index])), " ", people === null ? w.hourUnseen : w.usualPeople(number(people))];
  });
  return el("section.busy",
    el("h4", w.busyTitle),
    el("p.note", busiestText(hours, peak), " ", w.yourTime(timeZoneName())),
    readout,
    plot,
    el("div.hour-axis", [0, 6, 12, 18].map((index) => el("span", locale.clock.format(hours[index].start)))),
  );
}

const timeSpan = (first, last) => `${locale.clock.format(first.start)}–${locale.clock.format(last.start + HOUR)}`;

function busiestText(hours, peak) {
  const w = words();
  const seen = hours.filter(({ people }) => people !== null);
  const gaps = runsOf(hours, ({ people }) => people === null);
  if (!peak) return w.neverBusy;
  if (seen.length < LEAST_SEEN_HOURS || gaps.some((gap) => gap.length > MOST_UNSEEN_IN_A_ROW)) return w.busiestUnknown;
  if (seen.every(({ people }) => people >= EVEN_SHARE * peak)) return w.evenAllDay;
  const spans = runsOf(seen, ({ people }) => people >= BUSIEST_SHARE * peak).map((run) => timeSpan(run[0], run.at(-1)));
  return spans.length > MOST_BUSY_SPANS ? w.noClearPeak : w.busiest(locale.lists.format(spans));
}

// runsOf returns each unbroken run of hours that pass a test. A run may go on past midnight.
function runsOf(hours, test) {
  const start = hours.findIndex((hour) => !test(hour));
  const runs = [[]];
  for (const hour of [...hours.slice(start), ...hours.slice(0, start)]) {
    if (test(hour)) runs.at(-1).push(hour);
    else runs.push([]);
  }
  return runs.filter((run) => run.length);
}
