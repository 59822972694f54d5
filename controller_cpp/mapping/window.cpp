#include "mapping/window.hpp"

namespace go2 {
namespace {

constexpr double kNeverS = 1e3;
constexpr int kFillReachCells = 3;

/// The mean of the nearest ring that holds a measurement, or the ground underfoot, but never
/// above a ray that passed over the cell.
double guess_height(const MapView& view, const GridCell& cell, double x, double y) {
  const Grid& grid = *view.grid;
  double guess = view.ground_z;
  for (int ring = 1; ring <= kFillReachCells; ++ring) {
    double sum = 0;
    int count = 0;
    for (int dx = -ring; dx <= ring; dx += ring) {
      for (int dy = -ring; dy <= ring; dy += ring) {
        const GridCell near = grid.at(x + dx * Grid::kCellM, y + dy * Grid::kCellM);
        if (!near.measured()) continue;
        sum += grid.height(near.mean_mm);
        ++count;
      }
    }
    if (count > 0) {
      guess = sum / count;
      break;
    }
  }
  return cell.informed() ? std::min(guess, grid.height(cell.bound_mm)) : guess;
}

/// A stretch of one row of the window. Each layer then takes a tight loop of its own.
struct Stretch {
  static constexpr int kCapacity = 32;

  int count = 0;
  std::array<double, kCapacity> x, y;
  std::array<GridCell, kCapacity> cells;
};

void fill_channel(const MapChannel channel, const MapView& view, const Stretch& stretch, float* out, size_t stride) {
  const auto shaped = [&](double raw) {
    return static_cast<float>(channel.clip.clamp(channel.scale * raw + channel.offset));
  };
  const double origin_over_base_m = view.grid->origin.z - view.base.position.z;
  const auto height = [&](int16_t mm) {
    return mm == GridCell::kUnknown ? 0.0F : shaped(origin_over_base_m + mm * 1e-3);
  };
  const auto each = [&](auto value) {
    for (int i = 0; i < stretch.count; ++i) out[i * stride] = value(stretch.cells[i], i);
  };
  switch (channel.layer) {
    case Layer::mean:
      return each([&](const GridCell& cell, int) { return height(cell.mean_mm); });
    case Layer::top:
      return each([&](const GridCell& cell, int) { return height(cell.top_mm); });
    case Layer::unknown:
      return each([known = shaped(0), unknown = shaped(1)](const GridCell& cell, int) {
        return cell.measured() ? known : unknown;
      });
    case Layer::upper_bound:
      return each([&](const GridCell& cell, int) { return height(cell.measured() ? cell.mean_mm : cell.bound_mm); });
    case Layer::age:
      return each([&](const GridCell& cell, int) {
        return shaped(cell.informed() ? view.age_s + cell.age_ms * 1e-3 : kNeverS);
      });
    case Layer::filled:
      return each([&](const GridCell& cell, int i) {
        if (cell.measured()) return height(cell.mean_mm);
        return shaped(guess_height(view, cell, stretch.x[i], stretch.y[i]) - view.base.position.z);
      });
  }
}

}  // namespace

void sample_window(const MapLayout& layout, const MapView& view, std::span<float> out) {
  const double yaw = view.base.orientation.yaw();
  const double cos = std::cos(yaw);
  const double sin = std::sin(yaw);
  const size_t channels = layout.channels.size();
  const size_t channel_stride = layout.channels_last ? 1 : layout.size() / channels;
  const size_t cell_stride = layout.channels_last ? channels : 1;
  const size_t x_stride = cell_stride * (layout.x_fastest ? 1 : layout.cells_y);
  const size_t y_stride = cell_stride * (layout.x_fastest ? layout.cells_x : 1);
  Stretch stretch;
  for (int iy = 0; iy < layout.cells_y; ++iy) {
    const double left = layout.centre_y_m + (iy - (layout.cells_y - 1) / 2.0) * layout.cell_m;
    for (int first = 0; first < layout.cells_x; first += Stretch::kCapacity) {
      stretch.count = std::min(Stretch::kCapacity, layout.cells_x - first);
      for (int i = 0; i < stretch.count; ++i) {
        const double ahead = layout.centre_x_m + (first + i - (layout.cells_x - 1) / 2.0) * layout.cell_m;
        stretch.x[i] = view.base.position.x + cos * ahead - sin * left;
        stretch.y[i] = view.base.position.y + sin * ahead + cos * left;
        stretch.cells[i] = view.grid->at(stretch.x[i], stretch.y[i]);
      }
      for (size_t c = 0; c < channels; ++c)
        fill_channel(layout.channels[c], view, stretch, &out[iy * y_stride + first * x_stride + c * channel_stride],
                     x_stride);
    }
  }
}

double coverage_ahead(const MapView& view, double bearing_rad) {
  constexpr int kSide = 9;  // 0.3 to 0.7 m away, and 0.2 m to each side
  const Quat travel = Quat::from_yaw(view.base.orientation.yaw() + bearing_rad);
  int informed = 0;
  for (int along = 0; along < kSide; ++along) {
    for (int across = 0; across < kSide; ++across) {
      const Vec3 p = view.base.position + travel.rotate({0.3 + 0.05 * along, 0.05 * across - 0.2, 0});
      informed += view.grid->at(p.x, p.y).informed() ? 1 : 0;
    }
  }
  return informed / static_cast<double>(kSide * kSide);
}

}  // namespace go2
