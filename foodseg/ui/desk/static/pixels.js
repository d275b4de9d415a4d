// An item map is a Uint8Array, row by row: 0 for the background, else an item's id.

export function fromRuns(runs, length) {
  const map = new Uint8Array(length);
  for (let i = 0, at = 0; i < runs.length; at += runs[i + 1], i += 2) map.fill(runs[i], at, at + runs[i + 1]);
  return map;
}

export function toRuns(map) {
  const runs = [];
  for (let start = 0, end = 1; start < map.length; start = end++) {
    while (end < map.length && map[end] === map[start]) end++;
    runs.push(map[start], end - start);
  }
  return runs;
}

export function replace(map, from, to, where) {
  for (let i = 0; i < map.length; i++) if (map[i] === from && (!where || where[i])) map[i] = to;
}

/** Paint a line with round ends, and return the [left, top, right, bottom] that it may have touched. */
export function stroke({ map, width, height }, from, to, radius, id) {
  const left = Math.max(Math.floor(Math.min(from.x, to.x) - radius), 0);
  const top = Math.max(Math.floor(Math.min(from.y, to.y) - radius), 0);
  const right = Math.min(Math.ceil(Math.max(from.x, to.x) + radius), width);
  const bottom = Math.min(Math.ceil(Math.max(from.y, to.y) + radius), height);
  const dx = to.x - from.x, dy = to.y - from.y, length = dx * dx + dy * dy || 1;
  const reach = Math.max(radius * radius, 0.5); // at least the pixel under the pointer
  for (let y = top; y < bottom; y++) {
    for (let x = left; x < right; x++) {
      const px = x + 0.5 - from.x, py = y + 0.5 - from.y;
      const along = Math.min(Math.max((px * dx + py * dy) / length, 0), 1);
      if ((px - along * dx) ** 2 + (py - along * dy) ** 2 <= reach) map[y * width + x] = id;
    }
  }
  return [left, top, right, bottom];
}

/** The pixels inside a loop, or on one side of a line that is carried on to the edges. */
export function oneSide({ width, height }, line) {
  const first = line[0], last = line.at(-1);
  const gap = Math.hypot(last.x - first.x, last.y - first.y);
  const reach = Math.max(...line.map((point) => Math.hypot(point.x - first.x, point.y - first.y)));
  const points = line.map(({ x, y }) => [x, y]);
  if (gap > 0.4 * reach) {
    const far = (2 * (width + height)) / gap;
    const dx = (last.x - first.x) * far, dy = (last.y - first.y) * far;
    points.push([last.x + dx, last.y + dy], [last.x + dx - dy, last.y + dy + dx]);
    points.push([first.x - dx - dy, first.y - dy + dx], [first.x - dx, first.y - dy]);
  }
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  points.forEach(([x, y]) => context.lineTo(x, y));
  context.fill();
  const { data } = context.getImageData(0, 0, width, height);
  const side = new Uint8Array(width * height);
  for (let i = 0; i < side.length; i++) side[i] = data[4 * i + 3] >> 7;
  return side;
}

/** For each id, its area and the pixel of it that is nearest to its centre. */
export function measure(runs, width) {
  const found = new Map();
  const eachRow = (visit) => {
    for (let i = 0, at = 0; i < runs.length; at += runs[i + 1], i += 2) {
      for (let start = at, end = at + runs[i + 1]; runs[i] && start < end; ) {
        const x = start % width, length = Math.min(end - start, width - x);
        visit(runs[i], x, (start - x) / width, length);
        start += length;
      }
    }
  };
  eachRow((id, x, y, length) => {
    const item = found.get(id) ?? found.set(id, { area: 0, sumX: 0, sumY: 0, distance: Infinity }).get(id);
    item.area += length;
    item.sumX += (x + length / 2) * length;
    item.sumY += y * length;
  });
  eachRow((id, x, y, length) => {
    const item = found.get(id), middle = x + length / 2;
    const distance = Math.hypot(middle - item.sumX / item.area, y - item.sumY / item.area) - length / 4;
    if (distance < item.distance) Object.assign(item, { distance, x: middle, y });
  });
  return found;
}
