// Using an expression as a value, as a value of some type, or as a place to write.
#pragma once

#include "front/glsl/check/context.h"

namespace lanewise::glsl {

bool converts(const Context& context, Scalar from, Scalar to);
// Also true of equal types.
bool converts(const Context& context, const Type& from, const Type& to);
// Whatever the implicit rules say. It keeps the shape.
Expr* cast(Context& context, Expr* expr, Scalar to);

Expr* as_value(Context& context, Expr* expr);
// `purpose` ends "cannot convert 'a' to 'b'", as in "for the return value".
Expr* as_type(Context& context, Expr* expr, const Type* type, std::string_view purpose);
Expr* as_condition(Context& context, Expr* expr);
// A known integer from 0 to 2^31 - 1, or nothing after an error.
std::optional<uint32_t> as_count(Context& context, Expr* expr, std::string_view what);
// Notes that its variable is written.
bool check_writable(Context& context, const Expr& expr);

}  // namespace lanewise::glsl
