// What the steps that answer batches of questions share.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/pipeline/world.h"
#include "core/step/step.h"

namespace terrane {

// Of all that the world is, as its caller may see it. An answer under this key is redone after any edit, from
// tiles that mostly are not.
inline Key WholeWorldKey(const World& world) {
  return MakeKey(world.digest, world.ecology.digest, world.edits.history());
}

// The products of all the steps, unless the context is stopped. Work on new ground holds the erosion of its
// whole region, so only a few `at_once` are under way.
template <class T>
std::vector<std::shared_ptr<const T>> NeedAll(std::span<const Step<T>> steps, int at_once,
                                              StepContext& context) {
  std::vector<std::shared_ptr<const T>> made;
  for (const Step<T>& step : steps) {
    if (made.emplace_back(context.Need(step)) == nullptr && --at_once == 0) break;
  }
  return made;
}

// One step for a list of them. It calls add(product, whole) for each, in order.
template <class Whole, class Part, class Add>
Step<Whole> GatherStep(std::string_view name, std::vector<Step<Part>> parts, int at_once, Add add) {
  KeyBuilder key;
  key.Add(name);
  for (const Step<Part>& part : parts) key.Add(part.info.key);
  const auto steps = std::make_shared<const std::vector<Step<Part>>>(std::move(parts));
  return MakeStep<Whole>({.key = key.Finish(), .name = name}, [steps, at_once, add](StepContext& context) {
    const auto made = NeedAll<Part>(*steps, at_once, context);
    Whole whole;
    for (size_t i = 0; i < made.size() && !context.stopped(); ++i) add(*made[i], whole);
    return whole;
  });
}

}  // namespace terrane
