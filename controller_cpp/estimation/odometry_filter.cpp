#include "estimation/odometry_filter.hpp"

#include <Eigen/Core>
#include <Eigen/Geometry>

namespace go2 {
namespace {

constexpr int kSize = OdometryFilter::kSize;
using State = Eigen::Matrix<double, kSize, 1>;
using Square = Eigen::Matrix<double, kSize, kSize>;
using Eigen::Map;
using Eigen::Matrix3d;
using Eigen::Vector3d;

constexpr double kFirstSpeed = 0.3, kFirstBias = 0.35;
/// A real leg gives about 2 mrad for each N m, and most simulated ones not at all.
constexpr double kFirstFlex = 0.002, kFirstFlexDoubt = 0.001, kFlexNoise = 1e-9;
constexpr Interval kFlexRadPerNm{0, 0.005};
/// The variance that the bias gains in a second. It also takes up the slow errors of the IMU's tilt.
constexpr double kBiasNoise = 1e-4;

Vector3d column(const Vec3& v) { return {v.x, v.y, v.z}; }
Matrix3d matrix(const Quat& q) { return Eigen::Quaterniond(q.w, q.x, q.y, q.z).toRotationMatrix(); }

Covariance flattened(const Matrix3d& symmetric) {
  Covariance values;
  Map<Matrix3d>(values.data()) = symmetric;
  return values;
}

}  // namespace

OdometryFilter::OdometryFilter(const Vec3& position) {
  Map<State>(mean_.data()).segment<3>(kPosition) = column(position);
  Map<Square> p(covariance_.data());
  p.diagonal().segment<3>(kVelocity).setConstant(kFirstSpeed * kFirstSpeed);
  p.diagonal().segment<3>(kBias).setConstant(kFirstBias * kFirstBias);
  mean_[kFlex] = kFirstFlex;
  p(kFlex, kFlex) = kFirstFlexDoubt * kFirstFlexDoubt;
}

void OdometryFilter::predict(double dt_s, const Quat& attitude, const Vec3& accelerometer, double velocity_noise) {
  Map<State> x(mean_.data());
  Map<Square> p(covariance_.data());
  const Matrix3d turn = matrix(attitude) * dt_s;
  x.segment<3>(kVelocity) += turn * (column(accelerometer) - x.segment<3>(kBias)) - Vector3d(0, 0, kGravity * dt_s);
  x.segment<3>(kPosition) += x.segment<3>(kVelocity) * dt_s;
  // F P F', where F is the identity but for two blocks.
  p.middleRows<3>(kVelocity) -= turn.lazyProduct(p.middleRows<3>(kBias));
  p.middleCols<3>(kVelocity) -= p.middleCols<3>(kBias).lazyProduct(turn.transpose());
  p.diagonal().segment<3>(kVelocity).array() += velocity_noise * dt_s;
  p.diagonal().segment<3>(kBias).array() += kBiasNoise * dt_s;
  p(kFlex, kFlex) += kFlexNoise * dt_s;
  p.middleRows<3>(kPosition) += p.middleRows<3>(kVelocity) * dt_s;
  p.middleCols<3>(kPosition) += p.middleCols<3>(kVelocity) * dt_s;
  p.triangularView<Eigen::StrictlyUpper>() = p.transpose();  // against rounding
}

void OdometryFilter::place_foot(int leg, const Reach& reach, double variance, double sink_variance) {
  Map<Square> p(covariance_.data());
  const int foot = kFeet + 3 * leg, sink = kSinks + leg;
  Map<State>(mean_.data()).segment<3>(foot) = column(position() + reach.offset - reach.give * flex_rad_per_nm());
  mean_[sink] = 0;
  p.row(sink).setZero();
  p.col(sink).setZero();
  p.middleRows<3>(foot) = p.middleRows<3>(kPosition) - column(reach.give).lazyProduct(p.row(kFlex));
  p.middleCols<3>(foot) = p.middleCols<3>(kPosition) - p.col(kFlex).lazyProduct(column(reach.give).transpose());
  p.diagonal().segment<3>(foot).array() += variance;
  // The deeper it has sunk, the higher the ground is.
  p(foot + 2, foot + 2) += sink_variance;
  p(sink, sink) = p(sink, foot + 2) = p(foot + 2, sink) = sink_variance;
}

void OdometryFilter::move_foot(int leg, const Vec3& travel, const Vec3& variances, double sink_kept,
                               double sink_variance) {
  Map<Square> p(covariance_.data());
  const int foot = kFeet + 3 * leg, sink = kSinks + leg;
  Map<State>(mean_.data()).segment<3>(foot) += column(travel);
  p.diagonal().segment<3>(foot) += column(variances);
  mean_[sink] *= sink_kept;
  p.row(sink) *= sink_kept;
  p.col(sink) *= sink_kept;
  p(sink, sink) += sink_variance;
}

void OdometryFilter::measure(std::initializer_list<Term> terms, double value, double variance) {
  Map<State> x(mean_.data());
  Map<Square> p(covariance_.data());
  State with_state = State::Zero();
  for (const Term& term : terms) with_state += p.col(term.state) * term.weight;
  const auto measured = [&](const auto& of) {
    double sum = 0;
    for (const Term& term : terms) sum += of[term.state] * term.weight;
    return sum;
  };
  const State gain = with_state / (std::max(measured(with_state), 0.0) + variance);
  x += gain * (value - measured(x));
  p -= gain.lazyProduct(with_state.transpose());
}

void OdometryFilter::measure_foot(int leg, const Reach& reach, double variance) {
  const int foot = kFeet + 3 * leg;
  const auto& [offset, give] = reach;
  measure({{foot, 1}, {kPosition, -1}, {kFlex, give.x}}, offset.x, variance);
  measure({{foot + 1, 1}, {kPosition + 1, -1}, {kFlex, give.y}}, offset.y, variance);
  measure({{foot + 2, 1}, {kPosition + 2, -1}, {kSinks + leg, -1}, {kFlex, give.z}}, offset.z, variance);
  mean_[kFlex] = kFlexRadPerNm.clamp(mean_[kFlex]);
}

void OdometryFilter::measure_rest(double variance) {
  for (int axis = 0; axis < 3; ++axis) measure({{kVelocity + axis, 1}}, 0, variance);
}

void OdometryFilter::shift_height(double metres) {
  mean_[kPosition + 2] += metres;
  for (int leg = 0; leg < kMaxFeet; ++leg) mean_[kFeet + 3 * leg + 2] += metres;
}

Covariance OdometryFilter::position_covariance() const {
  return flattened(Map<const Square>(covariance_.data()).block<3, 3>(kPosition, kPosition));
}

Covariance OdometryFilter::velocity_covariance(const Quat& in_frame) const {
  const Matrix3d turn = matrix(in_frame);
  return flattened(turn.transpose() * Map<const Square>(covariance_.data()).block<3, 3>(kVelocity, kVelocity) * turn);
}

}  // namespace go2
