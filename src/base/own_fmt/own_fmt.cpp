// fmt's compiled part, for what we install ready to run. Debian has it only as a shared library, whose version other
// systems lack, and which would bring the C++ library into a program that has its own.
#include <fmt/format-inl.h>

template auto fmt::detail::thousands_sep_impl<char>(locale_ref) -> thousands_sep_result<char>;
template char fmt::detail::decimal_point_impl<char>(locale_ref);
