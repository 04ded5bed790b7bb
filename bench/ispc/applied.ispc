// The jobs of bench/workloads/applied, ported to ISPC. Gangs are 8 or 16 wide.
// The comment on each kernel says where it departs from its shader.

#include "shared.isph"

// ---- matvec_q4: a lane takes one byte of a block, not four, so that the scale is uniform and the loads contiguous ----

struct Block {
    uint16 scale;
    uint8 nibbles[16];
};

task void matvecQ4Task(const uniform Block blocks[], const uniform float x[], uniform float y[], uniform int columns) {
    const uniform int blocksPerRow = columns / 32;
    for (uniform int row = taskIndex * 16; row < taskIndex * 16 + 16; ++row) {
        float sum = 0;
        for (uniform int b = 0; b < blocksPerRow; ++b) {
            const uniform Block* uniform block = blocks + row * blocksPerRow + b;
            foreach (k = 0 ... 16) {
                const int q = block->nibbles[k];
                sum += half_to_float(block->scale) * (((q & 15) - 8) * x[32 * b + k] + ((q >> 4) - 8) * x[32 * b + 16 + k]);
            }
        }
        y[row] = reduce_add(sum);
    }
}

export void matvecQ4(const uniform Block blocks[], const uniform float x[], uniform float y[],
                     uniform int rows, uniform int columns) {
    launch[rows / 16] matvecQ4Task(blocks, x, y, columns);
}

// ---- rmsnorm: a running vector sum and one reduce_add for a row ----

task void rmsnormTask(const uniform float src[], const uniform float gains[], uniform float dst[], uniform int columns) {
    for (uniform int row = taskIndex * 4; row < taskIndex * 4 + 4; ++row) {
        const uniform int start = row * columns;
        float squares = 0;
        foreach (c = 0 ... columns) squares += src[start + c] * src[start + c];
        const uniform float scale = rsqrt(reduce_add(squares) / columns + 1e-5f);
        foreach (c = 0 ... columns) dst[start + c] = src[start + c] * scale * gains[c];
    }
}

export void rmsnorm(const uniform float src[], const uniform float gains[], uniform float dst[],
                    uniform int rows, uniform int columns) {
    launch[rows / 4] rmsnormTask(src, gains, dst, columns);
}

// ---- rope: as the shader, with a pair of halves moved as one word ----

task void ropeTask(const uniform uint src[], const uniform int positions[], uniform uint dst[],
                   uniform int headSize, uniform int heads, uniform int base) {
    const uniform int pairs = headSize / 2;
    const uniform float logBase = log((uniform float)base);
    for (uniform int row = taskIndex * heads; row < (taskIndex + 1) * heads; ++row) {
        foreach (pair = 0 ... pairs) {
            float s, c;
            sincos(positions[taskIndex] * exp(logBase * (-2.0f * pair / headSize)), &s, &c);
            const uint word = src[row * pairs + pair];
            const float a = half_to_float((uint16)word), b = half_to_float((uint16)(word >> 16));
            dst[row * pairs + pair] = (uint)(uint16)float_to_half(a * c - b * s) | (uint)(uint16)float_to_half(a * s + b * c) << 16;
        }
    }
}

export void rope(const uniform uint src[], const uniform int positions[], uniform uint dst[],
                 uniform int headSize, uniform int heads, uniform int rows, uniform int base) {
    launch[rows / heads] ropeTask(src, positions, dst, headSize, heads, base);
}

// ---- attention: as the shader, with a loop over the workgroup's gangs between the barriers ----

#define HEAD 64
#define TILE 16

struct Query {
    float query[HEAD], sum[HEAD];
    float peak, total;
};

static inline void attend(varying Query* uniform q, const uniform float keys[], const uniform float values[], int visible) {
    float weights[TILE];
    float peak = q->peak;
    for (uniform int k = 0; k < TILE; ++k) {
        float part[4] = {0, 0, 0, 0};
#pragma unroll
        for (uniform int d = 0; d < HEAD; ++d) part[d % 4] += q->query[d] * keys[k * HEAD + d];
        weights[k] = k <= visible ? (part[0] + part[1]) + (part[2] + part[3]) : -1e30f;
        peak = max(peak, weights[k]);
    }

    const float fade = exp(q->peak - peak);
    q->peak = peak;
    q->total *= fade;
    for (uniform int k = 0; k < TILE; ++k) {
        weights[k] = exp(max(weights[k] - peak, -80.0f));
        q->total += weights[k];
    }
    for (uniform int d = 0; d < HEAD; ++d) {
        float sum = q->sum[d] * fade;
#pragma unroll
        for (uniform int k = 0; k < TILE; ++k) sum += weights[k] * values[k * HEAD + d];
        q->sum[d] = sum;
    }
}

task void attentionTask(const uniform float queries[], const uniform uint16 keys[], const uniform uint16 values[],
                        uniform float dst[], uniform int tokens) {
    const uniform int head = taskIndex1 * tokens * HEAD, firstToken = taskIndex0 * 64;
    const uniform int gangs = 64 / programCount;
    Query state[64 / TARGET_WIDTH];
    for (uniform int g = 0; g < gangs; ++g) {
        const int token = firstToken + g * programCount + programIndex;
        for (uniform int d = 0; d < HEAD; ++d) {
            state[g].query[d] = queries[head + token * HEAD + d] * 0.125f;
            state[g].sum[d] = 0;
        }
        state[g].peak = -1e30f;
        state[g].total = 0;
    }

    uniform float keyTile[TILE * HEAD], valueTile[TILE * HEAD];
    for (uniform int first = 0; first < firstToken + 64; first += TILE) {
        foreach (i = 0 ... TILE * HEAD) {
            keyTile[i] = half_to_float(keys[head + first * HEAD + i]);
            valueTile[i] = half_to_float(values[head + first * HEAD + i]);
        }
        for (uniform int g = 0; g < gangs; ++g)
            attend(&state[g], keyTile, valueTile, firstToken + g * programCount + programIndex - first);
    }

    for (uniform int g = 0; g < gangs; ++g) {
        const int token = firstToken + g * programCount + programIndex;
        for (uniform int d = 0; d < HEAD; ++d) dst[head + token * HEAD + d] = state[g].sum[d] / state[g].total;
    }
}

export void attention(const uniform float queries[], const uniform uint16 keys[], const uniform uint16 values[],
                      uniform float dst[], uniform int heads, uniform int tokens) {
    launch[tokens / 64, heads] attentionTask(queries, keys, values, dst, tokens);
}

// ---- fft: the same passes between two arrays, with real and imaginary parts apart and shuffles for short spans ----

#define POINTS 1024

struct Complex {
    float re, im;
};

struct Points {
    float re[POINTS], im[POINTS];
};

static inline Complex multiply(Complex a, Complex b) {
    const Complex product = {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
    return product;
}

static inline Complex pointsAt(const uniform Points* uniform points, uniform int first) {
    const Complex value = {points->re[first + programIndex], points->im[first + programIndex]};
    return value;
}

// Stores the four results of the butterflies from `first` on, `span` apart.
static inline void storeResults(uniform float to[], uniform int first, uniform int span, float a, float b, float c, float d) {
    uint v[4] = {intbits(a), intbits(b), intbits(c), intbits(d)};
    if (span < programCount) {
        const int run = programIndex / span;
        const int woven = (run >> 1) * span + programIndex % span + (run & 1) * programCount;
        shufflePairs(v, 4, 2, woven, woven + programCount / 2);
        shufflePairs(v, 4, 1, woven, woven + programCount / 2);
    }
    const uniform int k = first & (span - 1);
#pragma unroll
    for (uniform int r = 0; r < 4; ++r) to[(first - k) * 4 + k + r * max(span, programCount) + programIndex] = floatbits(v[r]);
}

static inline void fftPass(const uniform Points* uniform from, uniform Points* uniform to, uniform int span) {
    for (uniform int t = 0; t < POINTS / 4; t += programCount) {
        Complex w1;
        sincos(-1.57079632679f / span * ((t + programIndex) & (span - 1)), &w1.im, &w1.re);
        const Complex w2 = multiply(w1, w1);
        const Complex w3 = multiply(w1, w2);
        const Complex a = pointsAt(from, t), b = multiply(pointsAt(from, t + POINTS / 4), w1);
        const Complex c = multiply(pointsAt(from, t + POINTS / 2), w2), d = multiply(pointsAt(from, t + POINTS / 4 * 3), w3);
        storeResults(to->re, t, span, (a.re + c.re) + (b.re + d.re), (a.re - c.re) + (b.im - d.im),
                     (a.re + c.re) - (b.re + d.re), (a.re - c.re) - (b.im - d.im));
        storeResults(to->im, t, span, (a.im + c.im) + (b.im + d.im), (a.im - c.im) - (b.re - d.re),
                     (a.im + c.im) - (b.im + d.im), (a.im - c.im) + (b.re - d.re));
    }
}

task void fftTask(const uniform uint src[], uniform uint dst[]) {
    const uniform int start = taskIndex * 2 * POINTS;
    uniform Points even, odd;
    for (uniform int i = 0; i < POINTS; i += programCount) {
        uint pair[2];
        loadRecords(pair, src + start + 2 * i, 2);
        even.re[i + programIndex] = floatbits(pair[0]);
        even.im[i + programIndex] = floatbits(pair[1]);
    }
    fftPass(&even, &odd, 1);
    fftPass(&odd, &even, 4);
    fftPass(&even, &odd, 16);
    fftPass(&odd, &even, 64);
    fftPass(&even, &odd, 256);
    for (uniform int i = 0; i < POINTS; i += programCount) {
        uint pair[2] = {intbits(odd.re[i + programIndex]), intbits(odd.im[i + programIndex])};
        storeRecords(dst + start + 2 * i, pair, 2);
    }
}

export void fft(const uniform uint src[], uniform uint dst[], uniform int transforms) {
    launch[transforms] fftTask(src, dst);
}

// ---- spmv: a gang takes a row, not a row for each lane, so that only x is gathered ----

task void spmvTask(const uniform int starts[], const uniform int columns[], const uniform float values[],
                   const uniform float x[], uniform float y[], uniform int rows) {
    for (uniform int row = taskIndex * 1024; row < min((uniform int)taskIndex * 1024 + 1024, rows); ++row) {
        float sum = 0;
        foreach (i = starts[row] ... starts[row + 1]) sum += values[i] * x[columns[i]];
        y[row] = reduce_add(sum);
    }
}

export void spmv(const uniform int starts[], const uniform int columns[], const uniform float values[],
                 const uniform float x[], uniform float y[], uniform int rows) {
    launch[divideUp(rows, 1024)] spmvTask(starts, columns, values, x, y, rows);
}

// ---- bvh: as the shader, a stack for each lane; a gang is a square of pixels ----

#define MISS 1000.0f

struct Node {
    float low[3];
    uint first;
    float high[3];
    uint count;
};

static inline vec3 cross(vec3 a, vec3 b) {
    return makeVec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

static inline float enterBox(const uniform Node nodes[], int node, vec3 origin, vec3 reciprocal, float nearest) {
    const vec3 a = (makeVec3(nodes[node].low[0], nodes[node].low[1], nodes[node].low[2]) - origin) * reciprocal;
    const vec3 b = (makeVec3(nodes[node].high[0], nodes[node].high[1], nodes[node].high[2]) - origin) * reciprocal;
    const float enter = max(max(min(a.x, b.x), min(a.y, b.y)), max(min(a.z, b.z), 0.0f));
    const float leave = min(min(max(a.x, b.x), max(a.y, b.y)), min(max(a.z, b.z), nearest));
    return enter <= leave ? enter : MISS;
}

static inline vec3 vertexAt(const uniform float vertices[], int index) {
    return makeVec3(vertices[4 * index], vertices[4 * index + 1], vertices[4 * index + 2]);
}

static inline float hitTriangle(const uniform float vertices[], int triangle, vec3 origin, vec3 direction) {
    const vec3 a = vertexAt(vertices, 3 * triangle);
    const vec3 offset = origin - a;
    const vec3 ab = vertexAt(vertices, 3 * triangle + 1) - a, ac = vertexAt(vertices, 3 * triangle + 2) - a;
    const vec3 p = cross(direction, ac), q = cross(offset, ab);
    const float scale = 1 / dot(ab, p);
    const float u = dot(offset, p) * scale, v = dot(direction, q) * scale, t = dot(ac, q) * scale;
    return (u >= 0) & (v >= 0) & (u + v <= 1) & (t > 0) ? t : MISS;
}

task void bvhTask(const uniform Node nodes[], const uniform float vertices[], uniform float depths[],
                  uniform int width, uniform int height) {
    foreach_tiled (y = taskIndex * 4 ... min((uniform int)taskIndex * 4 + 4, height), x = 0 ... width) {
        const vec3 origin = makeVec3(64.3f, 24, -8);
        const vec3 direction = normalize(makeVec3((x + 0.5f) / width - 0.5f, -0.1f - 0.6f * (y + 0.5f) / height, 1));
        const vec3 reciprocal = 1 / direction;

        int stack[32];
        int depth = 0, node = 0;
        float nearest = MISS;
        while (true) {
            const int first = nodes[node].first, count = nodes[node].count;
            if (count == 0) {
                const float left = enterBox(nodes, first, origin, reciprocal, nearest);
                const float right = enterBox(nodes, first + 1, origin, reciprocal, nearest);
                if (min(left, right) < MISS) {
                    node = left <= right ? first : first + 1;
                    if (max(left, right) < MISS) stack[depth++] = left <= right ? first + 1 : first;
                    continue;
                }
            }
            for (int i = first; i < first + count; ++i) nearest = min(nearest, hitTriangle(vertices, i, origin, direction));
            if (depth == 0) break;
            node = stack[--depth];
        }
        depths[y * width + x] = nearest;
    }
}

export void bvh(const uniform Node nodes[], const uniform float vertices[], uniform float depths[],
                uniform int width, uniform int height) {
    launch[divideUp(height, 4)] bvhTask(nodes, vertices, depths, width, height);
}

// ---- radix: a tile's keys are taken in order, so a counter for each digit ranks them, with no ballots ----

task void radixTask(const uniform uint src[], const uniform uint offsets[], uniform uint dst[], uniform int bit) {
    uniform uint next[16];
    foreach (digit = 0 ... 16) next[digit] = offsets[digit * taskCount + taskIndex];
#pragma unroll 4
    for (uniform int i = taskIndex * 2048; i < (taskIndex + 1) * 2048; ++i) {
        const uniform uint key = src[i];
        dst[next[(key >> bit) & 15]++] = key;
    }
}

export void radix(const uniform uint src[], const uniform uint offsets[], uniform uint dst[],
                  uniform int tiles, uniform int bit) {
    launch[tiles] radixTask(src, offsets, dst, bit);
}

// ---- stencil3d: eight whole rows march through the planes, with no copy to a tile ----

// The width is a multiple of the gang size.
task void stencil3dTask(const uniform float src[], uniform float dst[],
                        uniform int width, uniform int height, uniform int depth) {
    const uniform int plane = width * height;
    for (uniform int z = 0; z < depth; ++z) {
        for (uniform int y = taskIndex * 8; y < min((uniform int)taskIndex * 8 + 8, height); ++y) {
            const uniform float* uniform row = src + z * plane + y * width;
            const uniform int up = y > 0 ? -width : 0, down = y < height - 1 ? width : 0;
            const uniform int behind = z > 0 ? -plane : 0, ahead = z < depth - 1 ? plane : 0;
            for (uniform int first = 0; first < width; first += programCount) {
                const int x = first + programIndex;
                const float centre = row[x];
                const float left = first > 0 ? row[x - 1] : shuffle(centre, max(programIndex - 1, 0));
                const float right = first + programCount < width ? row[x + 1] : shuffle(centre, min(programIndex + 1, programCount - 1));
                const float around = left + right + row[x + up] + row[x + down] + row[x + behind] + row[x + ahead];
                dst[z * plane + y * width + x] = 0.4f * centre + 0.1f * around;
            }
        }
    }
}

export void stencil3d(const uniform float src[], uniform float dst[], uniform int width, uniform int height, uniform int depth) {
    launch[divideUp(height, 8)] stencil3dTask(src, dst, width, height, depth);
}

// ---- yuv: by rows, with the chroma spread by shuffles ----

static inline int toByte(float value) { return (int)(clamp(value, 0.0f, 1.0f) * 255 + 0.5f); }

// The width is a multiple of the gang size.
task void yuvTask(const uniform uint8 luma[], const uniform uint8 chroma[], uniform uint picture[],
                  uniform int width, uniform int height) {
    for (uniform int row = taskIndex * 16; row < min((uniform int)taskIndex * 16 + 16, height); ++row) {
        for (uniform int first = 0; first < width; first += programCount) {
            const float y = ((int)luma[row * width + first + programIndex] - 16) * (1.164384f / 255);
            const float pairs = ((int)chroma[row / 2 * width + first + programIndex] - 128) * (1.0f / 255);
            const float u = shuffle(pairs, programIndex & ~1), v = shuffle(pairs, programIndex | 1);
            picture[row * width + first + programIndex] = toByte(y + 1.792741f * v) |
                toByte(y - 0.213249f * u - 0.532909f * v) << 8 | toByte(y + 2.112402f * u) << 16 | 0xff000000;
        }
    }
}

export void yuv(const uniform uint8 luma[], const uniform uint8 chroma[], uniform uint picture[],
                uniform int width, uniform int height) {
    launch[divideUp(height, 16)] yuvTask(luma, chroma, picture, width, height);
}

// ---- motion: a candidate for each lane, as the shader; the block's window is clamped once, into a copy ----

task void motionTask(const uniform uint8 previous[], const uniform uint8 current[], uniform uint best[],
                     uniform int width, uniform int height) {
    const uniform int left = taskIndex0 * 16, top = taskIndex1 * 16;
    uniform uint8 window[32][32];
    for (uniform int y = 0; y < 32; ++y) {
        const uniform uint8* uniform row = previous + clamp(top + y - 8, 0, height - 1) * width;
        if (left >= 8 && left + 24 <= width) foreach (x = 0 ... 32) window[y][x] = row[left + x - 8];
        else foreach (x = 0 ... 32) window[y][x] = row[clamp(left + x - 8, 0, width - 1)];
    }

    int least = 0x7fffffff;
    for (uniform int dy = 0; dy < 16; ++dy) {
        foreach (dx = 0 ... 16) {
            int cost = 0;
            for (uniform int y = 0; y < 16; ++y) {
#pragma unroll
                for (uniform int x = 0; x < 16; ++x)
                    cost += abs((int)current[(top + y) * width + left + x] - (int)window[dy + y][dx + x]);
            }
            least = min(least, cost << 8 | dy * 16 + dx);
        }
    }
    best[taskIndex] = min(best[taskIndex], (uniform uint)reduce_min(least));
}

export void motion(const uniform uint8 previous[], const uniform uint8 current[], uniform uint best[],
                   uniform int width, uniform int height) {
    launch[width / 16, height / 16] motionTask(previous, current, best, width, height);
}

// ---- scale: the sampler's four gathers and its blend in floats, by rows ----

static inline float blend(float a, float b, float share) { return a + (b - a) * share; }

task void scaleTask(const uniform int src[], uniform int srcWidth, uniform int srcHeight,
                    uniform int dst[], uniform int width, uniform int height) {
    for (uniform int y = taskIndex * 8; y < min((uniform int)taskIndex * 8 + 8, height); ++y) {
        const uniform float v = (y + 0.5f) / height * srcHeight - 0.5f;
        const uniform float top = floor(v);
        const uniform int* uniform upper = src + max((uniform int)top, 0) * srcWidth;
        const uniform int* uniform lower = src + min((uniform int)top + 1, srcHeight - 1) * srcWidth;
        foreach (x = 0 ... width) {
            const float u = (x + 0.5f) / width * srcWidth - 0.5f;
            const float left = floor(u);
            const int x0 = max((int)left, 0), x1 = min((int)left + 1, srcWidth - 1);
            const int a = upper[x0], b = upper[x1], c = lower[x0], d = lower[x1];
            int texel = 0;
#pragma unroll
            for (uniform int bit = 0; bit < 32; bit += 8) {
                const float above = blend(a >> bit & 255, b >> bit & 255, u - left);
                const float below = blend(c >> bit & 255, d >> bit & 255, u - left);
                texel |= (int)(blend(above, below, v - top) + 0.5f) << bit;
            }
            dst[y * width + x] = texel;
        }
    }
}

export void scale(const uniform int src[], uniform int srcWidth, uniform int srcHeight,
                  uniform int dst[], uniform int width, uniform int height) {
    launch[divideUp(height, 8)] scaleTask(src, srcWidth, srcHeight, dst, width, height);
}
