#pragma once

namespace terrane {

// While one lives, recipes and edits that this thread reads are new ones, and a doubt about a file
// (core/formats/doubts.h) is an error. In a stored one, which must always load, it is only a warning.
class TakingIn {
 public:
  TakingIn() { ++depth_; }
  TakingIn(const TakingIn&) = delete;
  TakingIn& operator=(const TakingIn&) = delete;
  ~TakingIn() { --depth_; }

  static bool now() { return depth_ > 0; }

 private:
  static inline thread_local int depth_ = 0;
};

// What `read` gives while files are being taken in.
template <class Read>
auto WhileTakingIn(const Read& read) {
  const TakingIn taking_in;
  return read();
}

}  // namespace terrane
