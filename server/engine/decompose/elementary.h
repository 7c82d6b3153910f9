#pragma once

// Small operators that ONNX has always had, for the consumers that lack them.

#include "engine/graph/builder.h"

namespace p2o {

Values NegByProduct(const Node& node, Builder& b);
Values AbsByMax(const Node& node, Builder& b);
Values ReciprocalByDiv(const Node& node, Builder& b);
Values CeilByFloor(const Node& node, Builder& b);
Values RoundByFloor(const Node& node, Builder& b);
Values SignByComparing(const Node& node, Builder& b);
Values SumByAdding(const Node& node, Builder& b);
Values NotByComparing(const Node& node, Builder& b);
Values OrByCounting(const Node& node, Builder& b);
Values IsNanByComparing(const Node& node, Builder& b);
Values ShortProduct(const Node& node, Builder& b);
Values TanFormula(const Node& node, Builder& b);
Values SoftsignFormula(const Node& node, Builder& b);
Values SeluFormula(const Node& node, Builder& b);
Values CeluFormula(const Node& node, Builder& b);
Values ThresholdedReluFormula(const Node& node, Builder& b);
Values NormFormula(const Node& node, Builder& b);

}  // namespace p2o
