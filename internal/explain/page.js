"use strict";
const STACK = -1;
const visible = new Set();
const highlight = document.head.appendChild(document.createElement("style"));
const footer = document.querySelector("footer");
let level = 0;
let followed = null;

const namesBySection = new Map();
function nameOf(section, value) {
  if (!namesBySection.has(section)) namesBySection.set(section, JSON.parse(section.querySelector("script").textContent));
  const name = namesBySection.get(section)[value];
  return name ? "%" + name : "This value";
}

// Rows wrap, so the chart is drawn from where they stand, and only for the passages on the screen.
function draw(passage) {
  passage.querySelector(".chart")?.remove();
  const {bars, waiting, clobbers} = JSON.parse(passage.dataset.chart);
  const section = passage.parentElement;
  const lanes = section.querySelector(".lanes").children;
  const rows = [...passage.children];
  const height = rows.at(-1).offsetTop + rows.at(-1).offsetHeight; // the passage's own may still be a guess
  const y = row => row < 0 ? -2 : row < rows.length ? rows[row].offsetTop + 8 : height + 2;
  const chart = Object.assign(document.createElement("div"), {className: "chart"});
  const mark = (className, top, bottom, style) => {
    const element = chart.appendChild(Object.assign(document.createElement("i"), {className}));
    element.style.cssText = `top:${top}px;height:${bottom - top}px;${style}`;
    return element;
  };
  for (const [value, lane, from, to] of bars[level].filter(bar => bar[1] !== STACK)) {
    const bar = mark("held", y(from) + 2, y(to) - 2, `--at:${lane}`);
    bar.dataset.v = value;
    bar.title = `${nameOf(section, value)} in ${lanes[lane].textContent}`;
  }
  for (const [row, lane] of clobbers) mark("clobber", y(row) - 1, y(row) + 1, `--at:${lane}`);
  waiting[level].forEach((count, row, counts) => {
    const gauge = mark("waiting", row ? y(row) : 0, y(row + 1), `--n:${count}`);
    if (count && count !== counts[row - 1]) gauge.textContent = count;
  });
  if (followed?.section === section) {
    const heading = section.querySelector("header").children;
    bars.forEach((ofLevel, k) => {
      const left = heading[k + 1].offsetLeft - heading[heading.length - 1].offsetLeft;
      for (const [, lane, from, to] of ofLevel.filter(bar => bar[0] === followed.value)) {
        mark(lane === STACK ? "trail slot" : "trail", y(from), y(to), `--left:${left + 2}px`);
      }
    });
  }
  passage.append(chart);
}

const redraw = () => visible.forEach(draw);

function chartLevel(k) {
  level = k;
  for (const button of document.querySelectorAll("header button")) button.ariaPressed = +button.dataset.level === k;
  redraw();
}

function follow(element) {
  document.querySelector(".current")?.classList.remove("current");
  followed = null;
  highlight.textContent = "";
  footer.hidden = !element;
  if (element) {
    const section = element.closest("section");
    const value = +element.dataset.v;
    const mentions = [...section.querySelectorAll(`.row b[data-v="${value}"]`)];
    const rows = [...new Set(mentions.map(mention => mention.closest(".row")))];
    followed = {section, value, rows, at: rows.indexOf(element.closest(".row"))};
    highlight.textContent =
      `#${section.id} [data-v="${value}"] { color: var(--paper); background: var(--chosen); z-index: 1 }`;
    report();
  }
  redraw();
}

function report() {
  const {section, value, rows, at} = followed;
  footer.firstChild.textContent = `${nameOf(section, value)}: ${at < 0 ? "" : `row ${at + 1} of `}${rows.length} rows. ` +
    "Its line is solid in a register, and dotted on the stack.";
}

function step(by) {
  if (!followed?.rows.length) return;
  const {rows, at} = followed;
  rows[at]?.classList.remove("current");
  followed.at = at < 0 ? 0 : (at + by + rows.length) % rows.length;
  rows[followed.at].classList.add("current");
  rows[followed.at].scrollIntoView();
  report();
}

function sortIndex(heading) {
  const body = heading.closest("table").tBodies[0];
  const key = row => row.cells[heading.cellIndex].dataset.n;
  for (const row of [...body.rows].sort((a, b) => key(b) - key(a))) body.append(row);
}

const actions = {next: () => step(1), previous: () => step(-1), clear: () => follow(null)};
addEventListener("click", ({target}) => {
  if (target.matches("[data-v]")) follow(target);
  else if (target.matches("header button")) chartLevel(+target.dataset.level);
  else if (target.matches("th button")) sortIndex(target.parentElement);
  else if (target.matches("footer button")) actions[target.id]();
});
addEventListener("keydown", ({key}) => ({n: actions.next, p: actions.previous, Escape: actions.clear})[key]?.());
addEventListener("resize", redraw);

const watcher = new IntersectionObserver(changes => {
  for (const {target, isIntersecting} of changes) {
    if (isIntersecting) {
      visible.add(target);
      draw(target);
    } else {
      visible.delete(target);
    }
  }
});
for (const passage of document.querySelectorAll(".passage")) watcher.observe(passage);
chartLevel(+document.body.dataset.level);
