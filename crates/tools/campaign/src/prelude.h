// What C-- has built in. The streams are on stdio, since <iostream> would double the time to compile.
#include <cstdio>
#include <string>

using std::string;

static struct Output {
    Output& operator<<(int value) { return printf("%d", value), *this; }
    Output& operator<<(long value) { return printf("%ld", value), *this; }
    Output& operator<<(long long value) { return printf("%lld", value), *this; }
    Output& operator<<(unsigned long value) { return printf("%lu", value), *this; }
    Output& operator<<(char value) { return putchar(value), *this; }
    Output& operator<<(const char* text) { return fputs(text, stdout), *this; }
    Output& operator<<(const string& text) { return fwrite(text.data(), 1, text.size(), stdout), *this; }
} cout;

static struct Input {
    Input& operator>>(int& value) { return scanf("%d", &value), *this; }
    Input& operator>>(long& value) { return scanf("%ld", &value), *this; }
    Input& operator>>(long long& value) { return scanf("%lld", &value), *this; }
    Input& operator>>(float& value) { return scanf("%f", &value), *this; }
    Input& operator>>(double& value) { return scanf("%lf", &value), *this; }
} cin;

static const char endl = '\n';

// `int main(string argv[])` is not C++.
#define main(...) main()
