// Made from unitree_go.idl by generate_types.py. Do not edit.
// clang-format off
// NOLINTBEGIN
#pragma once

#include <cstdint>

namespace go2::sdk2 {

struct MotorCmd_ {
  uint8_t mode;
  float q;
  float dq;
  float tau;
  float kp;
  float kd;
  uint32_t reserve[3];
};

struct BmsCmd_ {
  uint8_t off;
  uint8_t reserve[3];
};

struct LowCmd_ {
  uint8_t head[2];
  uint8_t level_flag;
  uint8_t frame_reserve;
  uint32_t sn[2];
  uint32_t version[2];
  uint16_t bandwidth;
  MotorCmd_ motor_cmd[20];
  BmsCmd_ bms_cmd;
  uint8_t wireless_remote[40];
  uint8_t led[12];
  uint8_t fan[2];
  uint8_t gpio;
  uint32_t reserve;
  uint32_t crc;
};

struct IMUState_ {
  float quaternion[4];
  float gyroscope[3];
  float accelerometer[3];
  float rpy[3];
  uint8_t temperature;
};

struct MotorState_ {
  uint8_t mode;
  float q;
  float dq;
  float ddq;
  float tau_est;
  float q_raw;
  float dq_raw;
  float ddq_raw;
  uint8_t temperature;
  uint32_t lost;
  uint32_t reserve[2];
};

struct BmsState_ {
  uint8_t version_high;
  uint8_t version_low;
  uint8_t status;
  uint8_t soc;
  int32_t current;
  uint16_t cycle;
  uint8_t bq_ntc[2];
  uint8_t mcu_ntc[2];
  uint16_t cell_vol[15];
};

struct LowState_ {
  uint8_t head[2];
  uint8_t level_flag;
  uint8_t frame_reserve;
  uint32_t sn[2];
  uint32_t version[2];
  uint16_t bandwidth;
  IMUState_ imu_state;
  MotorState_ motor_state[20];
  BmsState_ bms_state;
  int16_t foot_force[4];
  int16_t foot_force_est[4];
  uint32_t tick;
  uint8_t wireless_remote[40];
  uint8_t bit_flag;
  float adc_reel;
  uint8_t temperature_ntc1;
  uint8_t temperature_ntc2;
  float power_v;
  float power_a;
  uint16_t fan_frequency[4];
  uint32_t reserve;
  uint32_t crc;
};

struct TimeSpec_ {
  int32_t sec;
  uint32_t nanosec;
};

struct PathPoint_ {
  float t_from_start;
  float x;
  float y;
  float yaw;
  float vx;
  float vy;
  float vyaw;
};

struct SportModeState_ {
  TimeSpec_ stamp;
  uint32_t error_code;
  IMUState_ imu_state;
  uint8_t mode;
  float progress;
  uint8_t gait_type;
  float foot_raise_height;
  float position[3];
  float body_height;
  float velocity[3];
  float yaw_speed;
  float range_obstacle[4];
  int16_t foot_force[4];
  float foot_position_body[12];
  float foot_speed_body[12];
  PathPoint_ path_point[10];
};

struct HgMotorCmd_ {
  uint8_t mode;
  float q;
  float dq;
  float tau;
  float kp;
  float kd;
  uint32_t reserve;
};

struct HgLowCmd_ {
  uint8_t mode_pr;
  uint8_t mode_machine;
  HgMotorCmd_ motor_cmd[35];
  uint32_t reserve[4];
  uint32_t crc;
};

struct HgIMUState_ {
  float quaternion[4];
  float gyroscope[3];
  float accelerometer[3];
  float rpy[3];
  int16_t temperature;
};

struct HgMotorState_ {
  uint8_t mode;
  float q;
  float dq;
  float ddq;
  float tau_est;
  int16_t temperature[2];
  float vol;
  uint32_t sensor[2];
  uint32_t motorstate;
  uint32_t reserve[4];
};

struct HgLowState_ {
  uint32_t version[2];
  uint8_t mode_pr;
  uint8_t mode_machine;
  uint32_t tick;
  HgIMUState_ imu_state;
  HgMotorState_ motor_state[35];
  uint8_t wireless_remote[40];
  uint32_t reserve[4];
  uint32_t crc;
};

struct dds_sequence_octet {
  uint32_t _maximum;
  uint32_t _length;
  uint8_t *_buffer;
  bool _release;
};

struct Request_ {
  int64_t id;
  int64_t api_id;
  int64_t lease;
  int32_t priority;
  bool noreply;
  char * parameter;
  dds_sequence_octet binary;
};

struct Response_ {
  int64_t id;
  int64_t api_id;
  int32_t code;
  char * data;
  dds_sequence_octet binary;
};

struct PointField_ {
  char * name;
  uint32_t offset;
  uint8_t datatype;
  uint32_t count;
};

struct dds_sequence_PointField_ {
  uint32_t _maximum;
  uint32_t _length;
  PointField_ *_buffer;
  bool _release;
};

struct PointCloud2_ {
  int32_t sec;
  uint32_t nanosec;
  char * frame_id;
  uint32_t height;
  uint32_t width;
  dds_sequence_PointField_ fields;
  bool is_bigendian;
  uint32_t point_step;
  uint32_t row_step;
  dds_sequence_octet data;
  bool is_dense;
};

struct Odometry_ {
  int32_t sec;
  uint32_t nanosec;
  char * frame_id;
  char * child_frame_id;
  double position[3];
  double orientation_xyzw[4];
  double pose_covariance[36];
  double twist[6];
  double twist_covariance[36];
};

struct Dimension_ {
  char * label;
  uint32_t size;
  uint32_t stride;
};

struct dds_sequence_Dimension_ {
  uint32_t _maximum;
  uint32_t _length;
  Dimension_ *_buffer;
  bool _release;
};

struct dds_sequence_float {
  uint32_t _maximum;
  uint32_t _length;
  float *_buffer;
  bool _release;
};

struct Layer_ {
  dds_sequence_Dimension_ dim;
  uint32_t data_offset;
  dds_sequence_float data;
};

struct dds_sequence_string {
  uint32_t _maximum;
  uint32_t _length;
  char **_buffer;
  bool _release;
};

struct dds_sequence_Layer_ {
  uint32_t _maximum;
  uint32_t _length;
  Layer_ *_buffer;
  bool _release;
};

struct GridMap_ {
  int32_t sec;
  uint32_t nanosec;
  char * frame_id;
  double resolution;
  double length_x;
  double length_y;
  double position[3];
  double orientation_xyzw[4];
  dds_sequence_string layers;
  dds_sequence_string basic_layers;
  dds_sequence_Layer_ data;
  uint16_t outer_start_index;
  uint16_t inner_start_index;
};

template <class Message>
struct TypeTable;

template <>
struct TypeTable<LowCmd_> {
  static constexpr const char* kName = "unitree_go::msg::dds_::LowCmd_";
  static constexpr uint32_t kFlags = 16, kInstructions = 26;
  static constexpr uint32_t kOps[] = {
      0x1080100, 0x0, 0x2, 0x1010000, 0x2, 0x1010000, 0x3, 0x1080300, 0x4, 0x2,
      0x1080300, 0xc, 0x2, 0x1020000, 0x14, 0x1080a00, 0x18, 0x14, 0x50018, 0x24,
      0x10d0000, 0x2e8, 0x30023, 0x1080100, 0x2ec, 0x28, 0x1080100, 0x314, 0xc, 0x1080100,
      0x320, 0x2, 0x1010000, 0x322, 0x1030000, 0x324, 0x1030000, 0x328, 0x0, 0x1010000,
      0x0, 0x1030002, 0x4, 0x1030002, 0x8, 0x1030002, 0xc, 0x1030002, 0x10, 0x1030002,
      0x14, 0x1080300, 0x18, 0x3, 0x0, 0x1010000, 0x0, 0x1080100, 0x1, 0x3,
      0x0,
  };
};

template <>
struct TypeTable<LowState_> {
  static constexpr const char* kName = "unitree_go::msg::dds_::LowState_";
  static constexpr uint32_t kFlags = 16, kInstructions = 51;
  static constexpr uint32_t kOps[] = {
      0x1080100, 0x0, 0x2, 0x1010000, 0x2, 0x1010000, 0x3, 0x1080300, 0x4, 0x2,
      0x1080300, 0xc, 0x2, 0x1020000, 0x14, 0x10d0000, 0x18, 0x3002a, 0x1080a00, 0x50,
      0x14, 0x50036, 0x30, 0x10d0000, 0x410, 0x30049, 0x1080204, 0x43c, 0x4, 0x1080204,
      0x444, 0x4, 0x1030000, 0x44c, 0x1080100, 0x450, 0x28, 0x1010000, 0x478, 0x1030002,
      0x47c, 0x1010000, 0x480, 0x1010000, 0x481, 0x1030002, 0x484, 0x1030002, 0x488, 0x1080200,
      0x48c, 0x4, 0x1030000, 0x494, 0x1030000, 0x498, 0x0, 0x1080302, 0x0, 0x4,
      0x1080302, 0x10, 0x3, 0x1080302, 0x1c, 0x3, 0x1080302, 0x28, 0x3, 0x1010000,
      0x34, 0x0, 0x1010000, 0x0, 0x1030002, 0x4, 0x1030002, 0x8, 0x1030002, 0xc,
      0x1030002, 0x10, 0x1030002, 0x14, 0x1030002, 0x18, 0x1030002, 0x1c, 0x1010000, 0x20,
      0x1030000, 0x24, 0x1080300, 0x28, 0x2, 0x0, 0x1010000, 0x0, 0x1010000, 0x1,
      0x1010000, 0x2, 0x1010000, 0x3, 0x1030004, 0x4, 0x1020000, 0x8, 0x1080100, 0xa,
      0x2, 0x1080100, 0xc, 0x2, 0x1080200, 0xe, 0xf, 0x0,
  };
};

template <>
struct TypeTable<SportModeState_> {
  static constexpr const char* kName = "unitree_go::msg::dds_::SportModeState_";
  static constexpr uint32_t kFlags = 16, kInstructions = 34;
  static constexpr uint32_t kOps[] = {
      0x10d0000, 0x0, 0x3002c, 0x1030000, 0x8, 0x10d0000, 0xc, 0x3002c, 0x1010000, 0x44,
      0x1030002, 0x48, 0x1010000, 0x4c, 0x1030002, 0x50, 0x1080302, 0x54, 0x3, 0x1030002,
      0x60, 0x1080302, 0x64, 0x3, 0x1030002, 0x70, 0x1080302, 0x74, 0x4, 0x1080204,
      0x84, 0x4, 0x1080302, 0x8c, 0xc, 0x1080302, 0xbc, 0xc, 0x1080a00, 0xec,
      0xa, 0x5001a, 0x1c, 0x0, 0x1030004, 0x0, 0x1030000, 0x4, 0x0, 0x1080302,
      0x0, 0x4, 0x1080302, 0x10, 0x3, 0x1080302, 0x1c, 0x3, 0x1080302, 0x28,
      0x3, 0x1010000, 0x34, 0x0, 0x1030002, 0x0, 0x1030002, 0x4, 0x1030002, 0x8,
      0x1030002, 0xc, 0x1030002, 0x10, 0x1030002, 0x14, 0x1030002, 0x18, 0x0,
  };
};

template <>
struct TypeTable<HgLowCmd_> {
  static constexpr const char* kName = "unitree_hg::msg::dds_::LowCmd_";
  static constexpr uint32_t kFlags = 16, kInstructions = 14;
  static constexpr uint32_t kOps[] = {
      0x1010000, 0x0, 0x1010000, 0x1, 0x1080a00, 0x4, 0x23, 0x5000b, 0x1c, 0x1080300,
      0x3d8, 0x4, 0x1030000, 0x3e8, 0x0, 0x1010000, 0x0, 0x1030002, 0x4, 0x1030002,
      0x8, 0x1030002, 0xc, 0x1030002, 0x10, 0x1030002, 0x14, 0x1030000, 0x18, 0x0,
  };
};

template <>
struct TypeTable<HgLowState_> {
  static constexpr const char* kName = "unitree_hg::msg::dds_::LowState_";
  static constexpr uint32_t kFlags = 16, kInstructions = 27;
  static constexpr uint32_t kOps[] = {
      0x1080300, 0x0, 0x2, 0x1010000, 0x8, 0x1010000, 0x9, 0x1030000, 0xc, 0x10d0000,
      0x10, 0x30011, 0x1080a00, 0x48, 0x23, 0x5001d, 0x38, 0x1080100, 0x7f0, 0x28,
      0x1080300, 0x818, 0x4, 0x1030000, 0x828, 0x0, 0x1080302, 0x0, 0x4, 0x1080302,
      0x10, 0x3, 0x1080302, 0x1c, 0x3, 0x1080302, 0x28, 0x3, 0x1020004, 0x34,
      0x0, 0x1010000, 0x0, 0x1030002, 0x4, 0x1030002, 0x8, 0x1030002, 0xc, 0x1030002,
      0x10, 0x1080204, 0x14, 0x2, 0x1030002, 0x18, 0x1080300, 0x1c, 0x2, 0x1030000,
      0x24, 0x1080300, 0x28, 0x4, 0x0,
  };
};

template <>
struct TypeTable<Request_> {
  static constexpr const char* kName = "unitree_api::msg::dds_::Request_";
  static constexpr uint32_t kFlags = 0, kInstructions = 8;
  static constexpr uint32_t kOps[] = {
      0x1040004, 0x0, 0x1040004, 0x8, 0x1040004, 0x10, 0x1030004, 0x18, 0x10e0000, 0x1c,
      0x1050000, 0x20, 0x1070100, 0x28, 0x0,
  };
};

template <>
struct TypeTable<Response_> {
  static constexpr const char* kName = "unitree_api::msg::dds_::Response_";
  static constexpr uint32_t kFlags = 0, kInstructions = 6;
  static constexpr uint32_t kOps[] = {
      0x1040004, 0x0, 0x1040004, 0x8, 0x1030004, 0x10, 0x1050000, 0x18, 0x1070100, 0x20,
      0x0,
  };
};

template <>
struct TypeTable<PointCloud2_> {
  static constexpr const char* kName = "sensor_msgs::msg::dds_::PointCloud2_";
  static constexpr uint32_t kFlags = 0, kInstructions = 17;
  static constexpr uint32_t kOps[] = {
      0x1030004, 0x0, 0x1030000, 0x4, 0x1050000, 0x8, 0x1030000, 0x10, 0x1030000, 0x14,
      0x1070a00, 0x18, 0x18, 0x4000f, 0x10e0000, 0x30, 0x1030000, 0x34, 0x1030000, 0x38,
      0x1070100, 0x40, 0x10e0000, 0x58, 0x0, 0x1050000, 0x0, 0x1030000, 0x8, 0x1010000,
      0xc, 0x1030000, 0x10, 0x0,
  };
};

template <>
struct TypeTable<Odometry_> {
  static constexpr const char* kName = "nav_msgs::msg::dds_::Odometry_";
  static constexpr uint32_t kFlags = 0, kInstructions = 10;
  static constexpr uint32_t kOps[] = {
      0x1030004, 0x0, 0x1030000, 0x4, 0x1050000, 0x8, 0x1050000, 0x10, 0x1080402, 0x18,
      0x3, 0x1080402, 0x30, 0x4, 0x1080402, 0x50, 0x24, 0x1080402, 0x170, 0x6,
      0x1080402, 0x1a0, 0x24, 0x0,
  };
};

template <>
struct TypeTable<GridMap_> {
  static constexpr const char* kName = "grid_map_msgs::msg::dds_::GridMap_";
  static constexpr uint32_t kFlags = 0, kInstructions = 22;
  static constexpr uint32_t kOps[] = {
      0x1030004, 0x0, 0x1030000, 0x4, 0x1050000, 0x8, 0x1040002, 0x10, 0x1040002, 0x18,
      0x1040002, 0x20, 0x1080402, 0x28, 0x3, 0x1080402, 0x40, 0x4, 0x1070500, 0x60,
      0x1070500, 0x78, 0x1070a00, 0x90, 0x38, 0x40009, 0x1020000, 0xa8, 0x1020000, 0xaa,
      0x0, 0x1070a00, 0x0, 0x10, 0x40009, 0x1030000, 0x18, 0x1070302, 0x20, 0x0,
      0x1050000, 0x0, 0x1030000, 0x8, 0x1030000, 0xc, 0x0,
  };
};

}  // namespace go2::sdk2
// NOLINTEND
