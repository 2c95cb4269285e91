// Code for tests/cli/test_symbols.py to look at. Each inlined function also has a copy apart.
#define INLINED inline __attribute__((always_inline))

volatile unsigned sink;

template <class Pointer> void keep(Pointer pointer)
{
    static volatile Pointer kept;
    kept = pointer;
    (void)kept;
}

namespace shapes
{
template <class Number> struct Box {
    Number side;
    INLINED Number area(Number scale) const
    {
        sink = sink * 3 + side;
        return side * scale;
    }
};

namespace
{
struct Hidden {
    INLINED void operator<<(unsigned value)
    {
        sink = sink * 5 + value;
    }
};
} // namespace

static INLINED void local(unsigned value)
{
    sink = sink * 7 + value;
}

__attribute__((noinline)) void draw(unsigned count)
{
    Hidden() << Box<unsigned>{count}.area(count);
    local(count);
    auto first = [](unsigned value) __attribute__((always_inline))
    {
        sink = sink * 11 + value;
    };
    first(count);
    keep(&decltype(first)::operator());
    for (unsigned i = 0; i < count; i++) {
        auto second = [i]() __attribute__((always_inline))
        {
            sink = sink * 13 + i;
        };
        second();
        keep(&decltype(second)::operator());
    }
    keep(&Box<unsigned>::area);
    keep(&Hidden::operator<<);
    keep(&local);
}
} // namespace shapes

int main(int count, char **)
{
    shapes::draw(static_cast<unsigned>(count));
}
