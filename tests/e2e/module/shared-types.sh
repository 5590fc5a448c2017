# shellcheck shell=bash
# In C++, a type that an import only loads decides what later imports get.

cat >shared.h <<'END'
#include <string>
struct Shape { virtual ~Shape(); int sides; int count() const; };
END
cat >first.cc <<'END'
#include "shared.h"
#include <cstdint>
Shape *unused;
std::string text;
int first(int n) { return n + 1; }
END
cat >second.cc <<'END'
#include "shared.h"
Shape::~Shape() {}
int Shape::count() const { return sides; }
int second(Shape *shape, const std::string &name) { return shape->count() + name.size(); }
END
cat >user.cc <<'END'
#include <iosfwd>
struct Shape;
int first(int), second(Shape *, const std::string &);
int use(Shape *shape, const std::string &name) { return first(second(shape, name)); }
END
thin_cc -g -fPIC -fvisibility=protected first.cc second.cc user.cc
ltod_link -shared first.o second.o user.o -o ours.so
lld_link -shared first.o second.o user.o -o stock.so
cmp stock.so ours.so
