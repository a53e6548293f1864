// The lanes of each warp through time: where they diverge, and where the warp waits at a barrier.

// For each warp, its pieces of work and its waits, with their starts.
function scheduleOf(portrait) {
  const warps = portrait.runs.map(
    (runs) => runs.flatMap(
      ([stretch, mask]) => portrait.stretches[stretch].map(
        ([length, lines, barrier]) => ({length, lines, barrier, mask}))));
  const states = warps.map((parts) => ({parts, next: 0, clock: 0, pieces: []}));
  for (let waiting = states; waiting.length > 0;) {
    waiting = waiting.filter((state) => {
      while (state.next < state.parts.length) {
        const part = state.parts[state.next++];
        state.pieces.push({...part, start: state.clock});
        state.clock += part.length;
        if (part.barrier !== null) return true;
      }
      return false;
    });
    const last = Math.max(...waiting.map((state) => state.clock));
    for (const state of waiting) {
      const {barrier, mask} = state.parts[state.next - 1];
      state.pieces.push(
        {isWait: true, start: state.clock, length: last - state.clock, lines: [barrier], mask});
      state.clock = last;
    }
  }
  return states.map((state) => state.pieces);
}

function allWarps(schedule, chosen) {
  const [left, height] = [60, schedule.length > 16 ? 11 : 18];
  const end = Math.max(...schedule.flat().map((piece) => piece.start + piece.length), 1);
  const scale = (WIDTH - left - 4) / end;
  const shapes = [];
  schedule.forEach((pieces, warp) => {
    const y = warp * (height + 2) + 2;
    shapes.push(words(
      left - 8, y + height / 2, `warp ${warp}`,
      `end tiny ${warp === chosen ? 'strong' : 'faint'}`));
    for (const {start, length, mask, isWait} of pieces) {
      const [x, width, share] = [left + start * scale, length * scale, lanesIn(mask).length / WARP];
      shapes.push(box(x, y, width, height, isWait ? 'waiting' : 'idle'));
      if (!isWait) shapes.push(box(x, y + height * (1 - share), width, height * share, 'active'));
    }
  });
  shapes.push(box(left, chosen * (height + 2) + 1, WIDTH - left - 3, height + 2, 'inner'));
  const bottom = schedule.length * (height + 2);
  shapes.push(
    words(left, bottom + 12, 'time →', 'faint small'),
    words(WIDTH - 4, bottom + 12, plural(end, 'instruction'), 'end faint small'));
  return drawing(WIDTH, bottom + 22, 'How many lanes of each warp work, through time', shapes);
}

function oneWarp(portrait, pieces) {
  const [side, height, top] = [11, 18, 18];
  const text = WARP * side + 12;
  const shapes =
    [0, 8, 16, 24, 31].map((lane) => words((lane + 0.5) * side, 8, lane, 'middle faint tiny'));
  shapes.push(
    words(text + 34, 8, 'instr.', 'end faint tiny'),
    words(text + 46, 8, 'the line with most of them; time runs down', 'faint tiny'));
  const shown = pieces.filter((piece) => piece.lines.length > 0);
  shown.forEach(({length, lines, mask, isWait}, row) => {
    const y = top + row * height;
    if (isWait) {
      shapes.push(box(0, y + 2, WARP * side - 1, height - 6, 'waiting'));
    } else {
      for (const lane of LANES)
        shapes.push(
          box(lane * side, y, side - 1, height - 2, mask >>> lane & 1 ? 'active' : 'idle'));
    }
    const wait = length > 0 ? 'waits for the others' : 'need not wait';
    shapes.push(words(text + 34, y + height / 2 - 1, length, 'end faint small'));
    shapes.push(words(
      text + 46, y + height / 2 - 1,
      isWait ? `barrier at ${portrait.lines[lines[0]][0]}: ${wait}` : lineName(portrait, lines[0]),
      'code'));
  });
  return drawing(WIDTH, top + shown.length * height, 'Which lanes work at each step', shapes);
}

pictures.lanes = (card, portrait) => {
  const schedule = scheduleOf(portrait);
  const warp = offer(element('select'), schedule.map((_, number) => [number, number]));
  const [said, overview] = [verdict(), element('div', {class: 'scrolls wide', tabindex: 0})];
  const stage = element(
    'div', {class: 'tall wide', tabindex: 0, 'aria-label': 'The chosen warp, step by step'});

  function draw() {
    const pieces = schedule[warp.value];
    const sum = (some, of) => some.reduce((total, piece) => total + of(piece), 0);
    const [work, waits] =
      [false, true].map((isWait) => pieces.filter((piece) => Boolean(piece.isWait) === isWait));
    const length = sum(work, (piece) => piece.length);
    const lanes = sum(work, (piece) => piece.length * lanesIn(piece.mask).length) / length;
    const waited = sum(waits, (piece) => piece.length);
    const waiting = waits.length === 0 ? 'It meets no barrier.' :
                                         `It meets ${plural(waits.length, 'barrier')}, ` +
        (waited === 0 ? 'and no warp gets there later.' :
                        `and waits there as long as ${waited} more would take.`);
    said.textContent = `Warp ${warp.value} runs ${plural(length, 'instruction')}, ` +
      `with ${lanes.toFixed(1)} of its 32 lanes ` +
      `working on average. ${waiting}${portrait.lacks_runs ? ' Only the start of its work is drawn.' : ''}`;
    overview.replaceChildren(allWarps(schedule, Number(warp.value)));
    stage.replaceChildren(oneWarp(portrait, pieces));
  }

  const legend =
    key({active: 'lanes that work', idle: 'idle lanes', waiting: 'waiting at a barrier'});
  card.append(controls(draw, {Warp: warp}), said, overview, legend, stage);
  draw();
};
