// Exceptions, and virtual calls that become direct.
#define BIAS 1

struct Shape {
  virtual int area() const = 0;
  virtual ~Shape() = default;
};

struct Square : Shape {
  int side;
  explicit Square(int side) : side(side) {}
  int area() const override { return side * side; }
};

static int destroyed;
struct Guard {
  ~Guard() { destroyed++; }
};

__attribute__((noinline)) int risky(int seed) {
  Guard guard;
  if (seed < 3)
    throw seed;
  return seed;
}

static int measure(const Shape &shape) {
  return shape.area();
}

__attribute__((noinline)) int edited(long x) {
  return int(x) - BIAS;
}

extern "C" int classes(int seed) {
  try {
    return risky(seed);
  } catch (int thrown) {
    return measure(Square(thrown + 2)) + destroyed + edited(seed);
  } catch (...) {
    return -1;
  }
}
