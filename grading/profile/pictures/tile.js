// An array as one block uses it: who wrote each element, and who read it.

const MOST_COLUMNS = 136;
const MOST_ROWS = 80;
const COLOURS = 6;
const MOVES = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1]};

// For each element, the threads that wrote it and those that read it, with their lines.
function usesOf(portrait, region, phase) {
  const size = portrait.regions[region].element;
  const uses = new Map();
  for (const [warp, line, barriers, use, own, start, number] of portrait.requests) {
    if (own !== region || (phase !== null && barriers !== phase)) continue;
    const pattern = portrait.patterns[number];
    for (const lane of lanesIn(pattern.lanes)) {
      const first = Math.floor((start + pattern.offsets[lane]) / size);
      for (let index = first; index < first + pattern.size / size; ++index) {
        if (!uses.has(index)) uses.set(index, {writers: new Map(), readers: new Map()});
        uses.get(index)[use === 'load' ? 'readers' : 'writers'].set(warp * WARP + lane, line);
      }
    }
  }
  return uses;
}

// The rows and columns to draw. Of a global array only those that are used.
function frameOf(region, uses, row) {
  const sorted = (values) => [...new Set(values)].sort((a, b) => a - b);
  const all = region.is_shared ?
    Array.from({length: Math.floor(region.bytes / region.element)}, (_, i) => i) :
    [...uses.keys()];
  const [columns, rows] =
    [sorted(all.map((i) => i % row)), sorted(all.map((i) => Math.floor(i / row)))];
  const isCut = columns.length > MOST_COLUMNS || rows.length > MOST_ROWS;
  return {columns: columns.slice(0, MOST_COLUMNS), rows: rows.slice(0, MOST_ROWS), isCut};
}

// How far the tile reaches past the block on each side, if it does so evenly.
function haloOf({columns, rows}, block) {
  const [across, down] = [columns.length - block[0], rows.length - block[1]];
  const isEven = across > 0 && across % 2 === 0 && across <= block[0] &&
    (down === across || (block[1] === 1 && down === 0));
  return isEven ? [across / 2, down / 2] : null;
}

function blockOf(portrait, use) {
  const threads = portrait.block[0] * portrait.block[1] * portrait.block[2];
  const columns =
    portrait.block[1] > 1 && portrait.block[0] <= 64 ? portrait.block[0] : Math.min(threads, WARP);
  const side = Math.min(400 / columns, 22);
  const shapes = [words(0, 8, 'The block\'s threads', 'faint')];
  for (let thread = 0; thread < threads; ++thread) {
    const [x, y] = [thread % columns * side, 22 + Math.floor(thread / columns) * side];
    shapes.push(box(x, y, side - 1, side - 1, use.readers.has(thread) ? 'active reader' : 'idle'));
    if (use.writers.has(thread))
      shapes.push(box(x + side / 5, y + side / 5, side * 0.6 - 1, side * 0.6 - 1, 'clash writer'));
  }
  return drawing(
    400, 24 + Math.ceil(threads / columns) * side, 'The threads that use the element', shapes);
}

function storyOf(portrait, threads, deed) {
  if (threads.size === 0) return `No thread of this block ${deed} it.`;
  const names = [...threads.keys()]
                  .sort((a, b) => a - b)
                  .slice(0, 9)
                  .map((thread) => threadName(thread, portrait.block));
  const lines = [...new Set(threads.values())]
                  .sort((a, b) => a - b)
                  .map((line) => portrait.lines[line][0])
                  .filter(Boolean);
  const who = threads.size === 1 ? `Thread ${names[0]}` : `${threads.size} threads`;
  const which = threads.size === 1 ?
    '' :
    `: ${names.join(', ')}${threads.size > names.length ? ' and more' : ''}`;
  return `${who} ${deed} it${lines.length > 0 ? `, at line ${lines.join(' and ')}` : ''}${which}.`;
}

function lookOf(use, byWriter, mostReaders) {
  const threads = use[byWriter ? 'writers' : 'readers'];
  if (threads.size === 0) return ['idle', {}];
  if (byWriter) return [`series${Math.floor([...threads.keys()][0] / WARP) % COLOURS}`, {}];
  return ['active', {opacity: 0.25 + 0.75 * threads.size / mostReaders}];
}

pictures.tile = (card, portrait) => {
  if (portrait.regions.length === 0)
    return card.append(element('p', {}, 'This block uses no array.'));
  const unused = {writers: new Map(), readers: new Map()};
  const sharedFirst =
    [...portrait.regions.entries()].sort(([, a], [, b]) => b.is_shared - a.is_shared);
  const array = offer(
    element('select'),
    sharedFirst.map(([number, one]) => [number, one.name + (one.is_shared ? ' (shared)' : '')]));
  const colour = offer(
    element('select'), [['writer', 'the warp that wrote it'], ['readers', 'how many read it']]);
  const phase = element('select');
  const row = element('input', {type: 'number', min: 1});
  const stage = element(
    'div',
    {tabindex: 0, role: 'application', 'aria-label': 'The elements. The arrow keys pick one.'});
  const [said, threads, note] = [verdict(), element('div'), element('p', {class: 'quiet'})];
  let uses, frame, side, cursor;
  let at = [0, 0];

  const indexAt = (column, line) =>
    frame.rows[line] * Math.max(Math.floor(row.value), 1) + frame.columns[column];

  function pick(column, line) {
    at = [
      Math.max(Math.min(column, frame.columns.length - 1), 0),
      Math.max(Math.min(line, frame.rows.length - 1), 0)
    ];
    filled(cursor, {x: 2 + at[0] * side, y: 2 + at[1] * side}, []);
    const use = uses.get(indexAt(...at)) || unused;
    said.textContent = `Element ${indexAt(...at)}, ` +
      `in row ${frame.rows[at[1]]} and column ${frame.columns[at[0]]}. ` +
      `${storyOf(portrait, use.writers, 'wrote')} ${storyOf(portrait, use.readers, 'read')}`;
    threads.replaceChildren(blockOf(portrait, use), key({clash: 'wrote it', active: 'read it'}));
  }

  function draw(changed) {
    const region = portrait.regions[array.value];
    const own = portrait.requests.filter((request) => request[4] === Number(array.value));
    if (changed === 'Array') {
      row.value = region.row;
      colour.value = own.some((request) => request[3] !== 'load') ? 'writer' : 'readers';
    }
    const phases = [...new Set(own.map((request) => request[2]))].sort((a, b) => a - b);
    offer(phase, [
      ['', 'the whole kernel'],
      ...phases.map((n) => [n, n === 0 ? 'before any barrier' : `after barrier ${n}`])
    ]);
    uses = usesOf(portrait, Number(array.value), phase.value === '' ? null : Number(phase.value));
    frame = frameOf(region, uses, Math.max(Math.floor(row.value), 1));
    side = Math.min(600 / frame.columns.length, 600 / frame.rows.length, 26);
    const most =
      [...uses.values()].reduce((readers, use) => Math.max(readers, use.readers.size), 1);
    const shapes = [];
    frame.rows.forEach((_, line) => frame.columns.forEach((__, column) => {
      if (indexAt(column, line) * region.element >= region.bytes) return;
      const use = uses.get(indexAt(column, line)) || unused;
      const [x, y] = [2 + column * side, 2 + line * side];
      const cell =
        box(x, y, side * 0.92, side * 0.92, ...lookOf(use, colour.value === 'writer', most));
      cell.addEventListener('click', () => pick(column, line));
      shapes.push(cell);
      const figure = colour.value === 'writer' ? Math.floor([...use.writers.keys()][0] / WARP) :
                                                 use.readers.size || NaN;
      if (side >= 15 && figure < 100)
        shapes.push(words(
          x + side * 0.46, y + side * 0.48, figure,
          `middle tiny ${colour.value === 'writer' ? 'on' : ''}`));
    }));
    const halo = haloOf(frame, portrait.block);
    if (halo)
      shapes.push(box(
        1.3 + halo[0] * side, 1.3 + halo[1] * side, portrait.block[0] * side,
        portrait.block[1] * side, 'inner'));
    cursor = box(0, 0, side * 0.92, side * 0.92, 'cursor');
    stage.replaceChildren(drawing(
      604, frame.rows.length * side + 4, `The elements of ${region.name}`, [...shapes, cursor]));
    note.textContent = `Elements of ${plural(region.element, 'byte')}, ` +
      `${frame.columns.length} across and ${frame.rows.length} down. ` +
      (halo ? 'The dashed line is the size of the block, and what lies outside it is the halo. ' :
              '') +
      (frame.isCut ? 'The rest is too large to draw. ' : '') +
      (portrait.lacks_requests ? 'Only the first steps of a long loop are kept. ' : '') +
      'The length of a row is a guess from the addresses, which you can correct.';
    pick(...at);
  }

  stage.addEventListener('keydown', (event) => {
    const move = MOVES[event.key];
    if (!move) return;
    event.preventDefault();
    pick(at[0] + move[0], at[1] + move[1]);
  });
  const inputs =
    controls(draw, {'Array': array, 'Colour by': colour, 'When': phase, 'Row length': row});
  card.append(inputs, said, element('div', {class: 'side-by-side'}, stage, threads), note);
  draw('Array');
};
