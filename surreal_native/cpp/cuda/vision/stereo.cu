// Stereo's kernels on the GPU, from both views' matches on.
#include "cuda/launch.cuh"
#include "cuda/vision/matching.cuh"
#include "vision/filling_formulas.h"
#include "vision/stereo.h"

namespace surreal {
namespace cuda {
namespace {

using namespace stereo;

__device__ __forceinline__ float weighted_median(const Frame& frame, const ImageView<float>& filled, int y, int x) {
    float values[median_samples], weights[median_samples], total = 0;
    SURREAL_UNROLL for (int i = 0; i < median_samples; ++i) {
        const int dy = median_offset(i / median_side), dx = median_offset(i % median_side);
        values[i] = filled.nearest(y + dy, x + dx);
        const uint8_t *own = frame.pixel(y, x), *other = &frame.nearest(y + dy, x + dx);
        total += weights[i] =
            sample_weight(sample_distance<float>(other[0] - own[0], other[1] - own[1], other[2] - own[2], dy, dx));
    }
    float median = 1e9f;
    for (int i = 0; i < median_samples; ++i) {
        // Read again: registers cannot be indexed.
        const float candidate = filled.nearest(y + median_offset(i / median_side), x + median_offset(i % median_side));
        float below = 0;
        SURREAL_UNROLL for (int j = 0; j < median_samples; ++j) below += values[j] <= candidate ? weights[j] : 0;
        if (below >= total / 2) median = min(median, candidate);
    }
    return median;
}

// The 3×3 pixels around one, sorted within each column.
struct Columns {
    float lows[3], mids[3], highs[3];

    __device__ Columns(const ImageView<float>& map, int y, int x) {
        SURREAL_UNROLL for (int i = 0; i < 3; ++i) {
            const float a = map.nearest(y - 1, x + i - 1), b = map.nearest(y, x + i - 1),
                        c = map.nearest(y + 1, x + i - 1);
            lows[i] = min(min(a, b), c), mids[i] = middle(a, b, c), highs[i] = max(max(a, b), c);
        }
    }
};

// A block of one thread for each row: threads that walk along different rows would only hold each other up.
__global__ void fill_rows(ImageView<float> found, ImageView<bool> consistent, float low, float high,
                          ImageView<float> filled) {
    const int y = blockIdx.x;
    fill_row(found.row(y), consistent.row(y), found.width, low, high, filled.row(y));
}

class Kernels {
  public:
    void match(const Frame& left, const Frame& right, int low, int high) {
        matches_ = match_views(left, right, low, high);
    }

    void check_and_fill(float low, float high, ImageView<bool> consistent) {
        filled_.resize(consistent.height, consistent.width);
        const ImageView<float> whole = matches_[0].whole.view(), fine = matches_[0].fine.view(),
                               filled = filled_.view();
        const ImageView<float> other_whole = matches_[1].whole.view(), other_fine = matches_[1].fine.view();
        each_pixel(consistent, [=] __device__(int y, int x) {
            consistent(y, x) =
                is_consistent({whole.row(y), fine.row(y)}, {other_whole.row(y), other_fine.row(y)}, x, whole.width);
            filled(y, x) = fine(y, x);
        });
        launch(fill_rows, filled.height, 1, fine, consistent, low, high, filled);
    }

    void smooth_borders(Frame left, ImageView<bool> consistent) {
        smoothed_.resize(left.height, left.width);
        const ImageView<float> filled = filled_.view(), smoothed = smoothed_.view();
        each_pixel(smoothed, [=] __device__(int y, int x) {
            const Columns around(filled, y, x);
            const bool doubtful = at_border(around.lows, around.highs) || !consistent(y, x);
            smoothed(y, x) = doubtful ? weighted_median(left, filled, y, x) : filled(y, x);
        });
    }

    void take_median(ImageView<float> disparity) {
        const ImageView<float> smoothed = smoothed_.view();
        each_pixel(disparity, [=] __device__(int y, int x) {
            const Columns around(smoothed, y, x);
            disparity(y, x) = median_of(around.lows, around.mids, around.highs);
        });
    }

  private:
    std::array<Matches, 2> matches_;
    Plane<float> filled_, smoothed_;
};

}  // namespace
}  // namespace cuda

void match_stereo(const Frame& left, const Frame& right, int low, int high, const ImageView<float>& disparity,
                  const ImageView<bool>& consistent) {
    cuda::Kernels kernels;
    stereo::steps(kernels, left, right, low, high, disparity, consistent);
}

}  // namespace surreal
