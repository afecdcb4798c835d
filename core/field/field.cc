#include "core/field/field.h"

#include <set>
#include <utility>

namespace terrane {
namespace {

double CostOnce(const Field& field, std::set<Key>& counted) {
  if (field.shared && !counted.insert(field.digest).second) return 1;
  double cost = field.cost;
  for (const FieldPtr& input : field.inputs) cost += CostOnce(*input, counted);
  return cost;
}

}  // namespace

FieldPtr MakeField(Field field) {
  KeyBuilder digest;
  digest.Add(field.digest);
  field.edits.ground = field.edits.ground || field.stage > Stage::kPlace;
  field.edits = field.edits.Widest(TotalEditReach(field.inputs)).Under(field.reach);
  for (const FieldPtr& input : field.inputs) {
    digest.Add(input->digest);
    field.grain = std::min(field.grain, input->grain);
    if (input->stage > field.stage) {
      field.stage = input->stage;
      field.reads = input->reads;
    }
  }
  field.digest = digest.Finish();
  field.reach = field.stage == Stage::kPlace ? Reach{} : field.reach.Over(TotalReach(field.inputs));
  return std::make_shared<const Field>(std::move(field));
}

FieldPtr ConstantField(float value, Stage stage, std::string_view reads) {
  return std::make_shared<const Field>(
      Field{.digest = MakeKey("constant", value),
            .evaluate = [value](Scene&, const Region&) { return Values::Uniform(value); },
            .stage = stage,
            .reads = reads,
            .grain = kInfinity});
}

FieldPtr Shared(const FieldPtr& field) {
  if (field->shared) return field;
  auto copy = std::make_shared<Field>(*field);
  copy->shared = true;
  return copy;
}

double TotalCost(std::span<const FieldPtr> fields) {
  std::set<Key> counted;
  double cost = 0;
  for (const FieldPtr& field : fields) cost += field ? CostOnce(*field, counted) : 0;
  return cost;
}

Reach TotalReach(std::span<const FieldPtr> fields) {
  Reach reach;
  for (const FieldPtr& field : fields) {
    if (field) reach = reach.Widest(field->reach);
  }
  return reach;
}

EditReach TotalEditReach(std::span<const FieldPtr> fields) {
  EditReach reach;
  for (const FieldPtr& field : fields) {
    if (field) reach = reach.Widest(field->edits);
  }
  return reach;
}

}  // namespace terrane
