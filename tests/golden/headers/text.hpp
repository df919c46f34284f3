#include <iosfwd>
#include <string>
#include <string_view>
namespace lib {
inline std::string greet(const std::string &name, const char *ending = "!") { return name + ending; }
inline std::string_view trim(std::string_view text) { return text; }
inline std::u16string widen(const wchar_t *text) { return {}; }
inline void append(std::string &text, char letter) { text += letter; }
inline void copy(std::istream &from, std::ostream &to) {}
struct Label { char name[8]; const char *note = nullptr; std::string title; };
}
