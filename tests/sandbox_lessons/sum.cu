#include <cstdio>
int main() {
    puts("sum: 1");
}
