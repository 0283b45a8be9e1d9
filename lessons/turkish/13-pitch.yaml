format: 1
kind: program
title: Pitched memory
summary: Padding each row of an image lets every row start at an address that suits the memory.
topics: [pitched memory]
requires: [2D grids, copies]
picture: details
time: kernels

theory: |
  ## Memory comes in sectors

  The GPU does not fetch single bytes. Global memory is cut into **sectors** of 32 bytes, each starting at a multiple
  of 32. When a warp loads, its 32 addresses make one **request**, and every sector that they touch is fetched whole.

  Thirty-two neighbouring ints are 128 bytes. If they start on a sector's edge, they are **aligned** and take 4
  sectors. If not, they take 5:

  ```text
  aligned  |####|####|####|####|    |
  shifted  | ###|####|####|####|#   |
  ```

  `cudaMalloc` returns an aligned address, so a plain array is fine. But store an image row after row, 1,001 ints to
  the row. Row 1 starts at byte 4,004, which is 4 past an edge, and row 2 starts 8 past. Only every eighth row is
  aligned.

  ## Pad the rows

  The fix is to leave a gap after each row. The distance from the start of one row to the start of the next is the
  **pitch**.

  ```text
         ◀────── pitch ──────▶
         ◀─── width ───▶
  row 0  ###############......
  row 1  ###############......
  row 2  ###############......
  ```

  ```cuda
  size_t pitch;
  cudaMallocPitch(&d_image, &pitch,
      width * sizeof(int), height);
  ```

  You give a row's bytes and the number of rows, and CUDA chooses the pitch. An H100 rounds up to a multiple of 512,
  here 4,096. Use the value that you get, and never assume it. `cudaFree` frees the memory as usual.

  ## The pitch is in bytes

  `y * width + x` no longer finds a pixel, so the kernel needs the pitch as an argument. C's pointer arithmetic counts
  elements, so step through the rows as `char`:

  ```cuda
  int *row = (int *)
      ((char *)image + y * pitch);
  row[x] += 1;
  ```

  There are two classic mistakes. `image[y * pitch + x]` goes four times too far, and leaves the allocation. Using
  the width for the pitch stays inside it, but works on padding and misses real pixels. The `pitch-ignored` variant
  does that.

  ## Copying rows

  The host's image has no gaps, so one flat `cudaMemcpy` would put the rows in the wrong places. `cudaMemcpy2D` takes
  a pitch for each side:

  ```cuda
  cudaMemcpy2D(
      d_image, pitch,    // to
      image, row_bytes,  // from
      row_bytes, height, // how much
      cudaMemcpyHostToDevice);
  ```

  Both pitches and the width are in bytes. Only the height counts rows. The padding is not copied.

  ## What it gains

  Compare the variants' **sectors a request**: nearly 5 when packed, and 4 at most when pitched. Then compare their
  times, which here are the kernel's alone.

  On the first CUDA GPUs, a misaligned row could be many times slower. Today's have caches, and the extra sector is
  one that the next warp needs anyway, so the gain is modest. You will still meet a pitch in nearly every library for
  images and matrices.

predict:
  question: >-
    A row of 1,001 ints has 4,004 bytes, and the pitch is 4,096. How many bytes does cudaMemcpy2D move for 100 rows?
  answer: >-
    400,400. It moves the width of each row and skips the padding, so the pitched variant copies exactly as much as
    the packed one. Padding costs room on the device, but no traffic on the bus.

try:
  - text: >-
      A row of 1,024 ints needs no padding. The layouts are the same, and even pitch-ignored is right, which is why
      tests often miss that bug.
    set: {width: 1024}
    variant: pitch-ignored
    expect: {verdict: correct, holds: global_load_sectors == 4 * global_load_requests}
  - text: >-
      A row of 9 ints still takes a pitch of 512 bytes, so 93% of the allocation is padding. Pitch is not for narrow
      arrays.
    set: {width: 9}
    variant: pitched
    expect: {variant: pitched, verdict: correct, prints: "a row: 36 bytes, pitch: 512"}
  - text: >-
      In a block 8 wide, a warp takes 32 bytes from each of four rows. Pitched, that is still 4 sectors. Packed,
      nearly every piece lies across an edge, and a request takes more than 7.
    set: {block: 8x32}
    variant: packed
    expect:
      - {variant: pitched, holds: global_load_sectors <= 4 * global_load_requests}
      - {variant: packed, holds: global_load_sectors > 7 * global_load_requests}

source: turkish/13-pitch.cu

parameters:
  width: {about: ints in a row, min: 1, max: 2048, default: 1001}
  height: {about: rows, min: 1, max: 2^15, default: {gpu: 2^14, sim: 128}}

block: 32x8
grid: {cover: [width, height], unit: pixels}

variants:
  - name: packed
    about: One row straight after the other, from cudaMalloc.
    args: [grid.x, grid.y, block.x, block.y, width, height, 0]
  - name: pitched
    about: Padded rows from cudaMallocPitch.
    args: [grid.x, grid.y, block.x, block.y, width, height, 1]
  - name: pitch-ignored
    about: Padded rows, and a kernel that steps by the width.
    wrong: {when: width % 128 != 0 && height > 1, because: the rows are a pitch apart and not a width.}
    args: [grid.x, grid.y, block.x, block.y, width, height, 2]

check:
  lines: {missed: 0}

expect:
  - {variant: packed, holds: 10 * global_load_sectors > 47 * global_load_requests}
  - {variant: pitched, holds: global_load_sectors <= 4 * global_load_requests}
  - {variant: [packed, pitched], holds: bytes_to_device == 4 * width * height}
  - {variant: pitched, close_to: packed, by: 1.5}

exercise:
  task: |
    A pitch can also describe a rectangle within a larger image. The host's image has a border of 3 pixels around a
    window of `width` by `height`, and only the window is to be doubled. The starter sends the whole image to the
    device, where the window's rows are not aligned.

    Rewrite `double_window` so that **only the window crosses the bus**, in one copy each way, and **its rows are
    aligned** on the device. The border must stay as it is.
  starter: turkish/13-pitch.starter.cu
  solution: turkish/13-pitch.solution.cu
  fails: technique
  given: main
  hints:
    - A 2D copy may start at any pixel. Where does the window start on the host, and how far apart are its rows there?
    - >-
      Three numbers of bytes differ now: the window's row, the pitch on the host, and the pitch that `cudaMallocPitch`
      gives you. The host's pitch is a whole row of the image, border included.
    - >-
      Copy `height` rows of `width * sizeof(int)` bytes from `image + BORDER * image_width + BORDER`, with a source
      pitch of `image_width * sizeof(int)`. For the way back, swap the two pointers together with their pitches.
  args: [grid.x, grid.y, block.x, block.y, width, height]
  check:
    lines: {doubled in the window: width * height, kept in the border: 6 * (width + height + 6)}
  cases:
    - {width: 1, height: 1}
    - {width: 33, height: 7, block: 7x5}
    - {width: 128, height: 20, block: 16x16}
    - {width: 1001, height: 50}
  require:
    - holds: copies == 2 && bytes_to_device == 4 * width * height && bytes_to_host == 4 * width * height
      because: Only the window should cross the bus, in one copy each way.
    - holds: device_bytes >= 32 * ceil_div(width, 8) * (height - 1) + 4 * width
      because: On the device every row should start at a multiple of 32 bytes, so the rows need padding between them.
    - when: block.x == 32
      holds: global_load_sectors <= ceil_div(width, 8) * height
      because: On the device every row should start at a multiple of 32 bytes, and so should what each warp reads of it.
