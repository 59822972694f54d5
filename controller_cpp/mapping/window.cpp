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

float channel_value(const MapChannel& channel, const MapView& view, const GridCell& cell, double x, double y) {
  const auto shaped = [&](double raw) {
    return static_cast<float>(channel.clip.clamp(channel.scale * raw + channel.offset));
  };
  const auto height = [&](int16_t mm) {
    return mm == GridCell::kUnknown ? 0.0F : shaped(view.grid->height(mm) - view.base.position.z);
  };
  switch (channel.layer) {
    case Layer::mean:
      return height(cell.mean_mm);
    case Layer::top:
      return height(cell.top_mm);
    case Layer::unknown:
      return shaped(cell.measured() ? 0 : 1);
    case Layer::upper_bound:
      return height(cell.measured() ? cell.mean_mm : cell.bound_mm);
    case Layer::age:
      return shaped(cell.informed() ? view.age_s + cell.age_ms * 1e-3 : kNeverS);
    case Layer::filled:
      if (cell.measured()) return height(cell.mean_mm);
      return shaped(guess_height(view, cell, x, y) - view.base.position.z);
  }
  return 0;
}

}  // namespace

void sample_window(const MapLayout& layout, const MapView& view, std::span<float> out) {
  const double yaw = view.base.orientation.yaw();
  const double cos = std::cos(yaw);
  const double sin = std::sin(yaw);
  const size_t channels = layout.channels.size();
  const size_t channel_stride = layout.channels_last ? 1 : layout.size() / channels;
  const size_t cell_stride = layout.channels_last ? channels : 1;
  for (int iy = 0; iy < layout.cells_y; ++iy) {
    const double left = layout.centre_y_m + (iy - (layout.cells_y - 1) / 2.0) * layout.cell_m;
    for (int ix = 0; ix < layout.cells_x; ++ix) {
      const double ahead = layout.centre_x_m + (ix - (layout.cells_x - 1) / 2.0) * layout.cell_m;
      const double x = view.base.position.x + cos * ahead - sin * left;
      const double y = view.base.position.y + sin * ahead + cos * left;
      const GridCell cell = view.grid->at(x, y);
      const size_t index = layout.x_fastest ? iy * layout.cells_x + ix : ix * layout.cells_y + iy;
      for (size_t c = 0; c < channels; ++c)
        out[index * cell_stride + c * channel_stride] = channel_value(layout.channels[c], view, cell, x, y);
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
