// Throws through each kind of block scope, and uses scopes in a lambda and a template.
#include "print_calls.h"

#include <stdexcept>
#include <string>

static void work(int turn)
{
    LAPWING_PHASE("phase");
    LAPWING_SCOPE_SAMPLED("sampled", 2);
    LAPWING_SCOPE_DYNAMIC(std::string("dynamic").c_str());
    if (turn > 0)
        throw std::runtime_error("unwinds three scopes");
}

template <typename Number> static Number twice(Number number)
{
    LAPWING_SCOPE("template");
    return number + number;
}

int main()
{
    for (int turn = 0; turn < 3; turn++) {
        LAPWING_SCOPE("outer");
        try {
            work(turn);
        } catch (const std::exception &) {
            LAPWING_SCOPE("handler");
        }
    }
    [] {
        LAPWING_SCOPE("lambda");
        twice(1);
        twice(1.0);
    }();
    return print_calls();
}
