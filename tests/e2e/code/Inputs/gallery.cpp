// Landing pads, type tables, filters, comdats and allocation sites.
namespace {
int destroyed;
struct Guard {
  ~Guard() { destroyed++; }
};
} // namespace

struct Base {
  virtual ~Base() = default;
  virtual int value() const { return 1; }
};
struct Derived : Base {
  int value() const override { return 2; }
};

template <typename T> __attribute__((noinline)) void raise(T what) {
  throw what;
}

__attribute__((noinline)) static int pick(int kind, long a, long b, long c,
                                          long d, long e, long f) {
  Guard guard;
  if (kind == 1)
    raise(7);
  if (kind == 2)
    raise(Derived());
  if (kind == 3)
    raise(2.5);
  return kind + a + b + c + d + e + f;
}

__attribute__((noinline)) int filtered(int kind) throw(int, Base, double) {
  return pick(kind, kind, kind + 1, kind + 2, kind + 3, kind + 4, kind + 5);
}

extern "C" int exceptions(int kind) noexcept {
  Base *volatile made = kind & 1 ? new Base : new Derived;
  int result = made->value();
  delete made;
  try {
    return result + filtered(kind);
  } catch (int number) {
    return number + destroyed;
  } catch (const Base &base) {
    return base.value();
  } catch (...) {
    return -1;
  }
}
