#include "hooks/sites.h"

#include "back/cpu/lower/context.h"
#include "spirv/opaque.h"

namespace lanewise::codegen {

Scalars scalars_in(const spirv::Module& module, Id type) {
  const spirv::Instruction& declared = module.at(type);
  switch (declared.opcode()) {
    case spv::Op::OpTypeVoid: return {};
    case spv::Op::OpTypeImage:
    case spv::Op::OpTypeSampler: return Scalars(spirv::descriptor_words);
    case spv::Op::OpTypeSampledImage: return Scalars(size_t{2} * spirv::descriptor_words);
    case spv::Op::OpTypePointer:
      if (spv::StorageClass{declared.operand(0)} == spv::StorageClass::PhysicalStorageBuffer) break;
      return Scalars(spirv::descriptor_words + 1);
    default: break;
  }
  const spirv::Layout layout(module, type, spirv::Packing::tight);
  Scalars scalars;
  if (cpu::lowering::is_large(layout)) return scalars;  // the lowering refuses it
  spirv::for_each_element(layout, [&](const spirv::Element& element) { scalars.push_back(element.type); });
  return scalars;
}

Id Sites::call(spirv::Builder& build, Site site, Id type, std::vector<Id> operands, Id mask) {
  return add(build, spirv::opaque_calls, std::move(site), type, std::move(operands), mask);
}

Id Sites::effect(spirv::Builder& build, Site site, Id type, std::vector<Id> operands) {
  return add(build, spirv::opaque_effects, std::move(site), type, std::move(operands), Id::none);
}

Id Sites::add(spirv::Builder& build, std::string_view set, Site site, Id type, std::vector<Id> operands, Id mask) {
  if (type == Id::none) type = build.void_type();
  for (const Id operand : operands) {
    site.operands.push_back(scalars_in(build.module(), build.type_of(operand)));
    site.operand_forms.push_back(Form::of(build.module(), build.type_of(operand)));
  }
  site.result_form = Form::of(build.module(), type);
  site.results = scalars_in(build.module(), type);
  sites_.push_back(std::move(site));
  operands.insert(operands.begin(), mask != Id::none ? mask : build.constant(build.bool_type(), true));
  return build.extended(set, static_cast<uint32_t>(sites_.size() - 1), type, operands);
}

std::vector<Port> Sites::ports(Site::Kind kind) const {
  std::vector<Port> found;
  for (const Site& site : sites_) {
    if (site.kind == kind) found.push_back(site.port);
  }
  return found;
}

}  // namespace lanewise::codegen
