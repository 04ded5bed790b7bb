// All of Lanewise::spirv: the IR, the means to build and change it, and the passes. docs/library.md is the guide.
#pragma once

#include <lanewise/pass.h>
#include <lanewise/passes.h>
#include <lanewise/result.h>
#include <lanewise/spirv/builder.h>
#include <lanewise/spirv/constants.h>
#include <lanewise/spirv/control_flow.h>
#include <lanewise/spirv/instruction.h>
#include <lanewise/spirv/io.h>
#include <lanewise/spirv/layout.h>
#include <lanewise/spirv/module.h>
#include <lanewise/spirv/reflect.h>
#include <lanewise/spirv/transformer.h>
#include <lanewise/spirv/uses.h>
#include <lanewise/spirv/visitor.h>
