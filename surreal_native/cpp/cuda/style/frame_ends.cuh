// The two ends of the codec: a frame and its labels as cells and classes, and the cells' change back in the frame.
#pragma once

#include "cuda/launch.cuh"
#include "cuda/style/cells.cuh"
#include "style/formulas.h"
#include "style/label_map.h"

namespace surreal::cuda {

// A cell holds 2×2 pixels, each as red, green, blue and a 0, so a thread's quarter of it is one pixel.
constexpr int pixel_channels = 16, trained_pixel_channels = 12;
constexpr int trained_channel(int channel) { return channel % 4 == 3 ? -1 : channel % 4 * 4 + channel / 4; }

// The codec takes value / 255 − ½. Times this it is exact in half precision, and the first weights make up for it.
constexpr float pixel_scale = 255 / 256.f;

constexpr uint8_t no_class = max_classes;

// Each pixel's class, in Z order within blocks of 16×16: at every level, a cell's pixels lie together.
struct ClassMap {
    uint8_t* data;
    int width;

    SURREAL_SHARED uint8_t* at(int y, int x) const {
        int inside = 0;
        SURREAL_UNROLL for (int bit = 0; bit < 4; ++bit) inside |= (x & 1 << bit) << bit | (y & 1 << bit) << (bit + 1);
        return data + (y / 16 * (width / 16) + x / 16) * 256 + inside;
    }
};

// Both repeat the last row and column up to the padded size.
template <class Label>
void read_classes(ImageView<const Label> labels, const int64_t* known, const int32_t* classes, int count,
                  ImageView<uint8_t> padded) {
    const ClassMap map{padded.data, padded.width};
    each_pixel(padded, [=] __device__(int y, int x) {
        const int position = position_of(labels.nearest(y, x), known, count);
        *map.at(y, x) = position < count ? uint8_t(classes[position]) : +no_class;
    });
}

template <int Parts>
void read_pixels(Frame frame, Cells<pixel_channels, Parts> cells) {
    each_pixel(2 * cells.height, 2 * cells.width, [=] __device__(int y, int x) {
        const uint8_t* rgb = &frame.nearest(y, x);
        const Four values{(rgb[0] - 127.5f) / 256, (rgb[1] - 127.5f) / 256, (rgb[2] - 127.5f) / 256, 0};
        cells.template at<4>(y / 2, x / 2, y % 2 * 2 + x % 2) = packed<Parts>(values);
    });
}

// What changes from frame to frame. It lies on the device, where a recorded graph finds it.
struct Job {
    Frame frame;
    ImageView<uint8_t> result;
    float alpha[max_classes + 1];
};

// The last layer's epilogue.
struct Mix {
    const Job* job;
    ClassMap classes;

    __device__ void operator()(int cell_y, int cell_x, int quarter, const Four& change) const {
        const int y = 2 * cell_y + quarter / 2, x = 2 * cell_x + quarter % 2;
        const Frame frame = job->frame;
        const ImageView<uint8_t> result = job->result;
        if (!frame.contains(y, x)) return;
        const float alpha = job->alpha[*classes.at(y, x)];
        const uint8_t* from = frame.pixel(y, x);
        const float rgb[] = {float(from[0]), float(from[1]), float(from[2])};  // all loads before the first store
        SURREAL_UNROLL for (int c = 0; c < 3; ++c) result.pixel(y, x)[c] = mixed(rgb[c], change[c], alpha);
    }
};

}  // namespace surreal::cuda
