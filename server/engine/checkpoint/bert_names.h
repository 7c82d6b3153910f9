#pragma once

// The tensors of Google's BERT, and what other libraries call them.

#include <array>
#include <cstdint>
#include <string_view>

namespace p2o::checkpoint {

// A checkpoint must have the encoder. Of each other part it has all or nothing.
enum class BertPart : uint8_t { kEncoder, kPooler, kMaskedWords, kNextSentence };

enum class BertLayer : uint8_t {
  kDense,    // A kernel [in, out], which PyTorch transposes, and a bias [out].
  kNorm,     // A gamma and a beta.
  kTensor,   // One tensor, the same everywhere.
  kTied,     // Likewise, and another row has the same source.
  kOutByIn,  // One tensor [out, in], which Paddle transposes.
};

struct BertRow {
  BertPart part;
  BertLayer layer;
  std::array<std::string_view, 2> axes;  // Keys of the config, or numbers.
  // "#" stands for each layer's number. An empty name means that the library has no such tensor.
  std::string_view tensorflow;
  std::string_view transformers;
  std::string_view paddlenlp;
};

namespace bert_rows {

using enum BertPart;
using enum BertLayer;
inline constexpr std::string_view kHidden = "hidden_size";

// clang-format off
inline constexpr auto kAll = std::to_array<BertRow>({
    {kEncoder, kTensor, {"vocab_size", kHidden}, "bert/embeddings/word_embeddings",
     "bert.embeddings.word_embeddings.weight", "bert.embeddings.word_embeddings.weight"},
    {kEncoder, kTensor, {"max_position_embeddings", kHidden}, "bert/embeddings/position_embeddings",
     "bert.embeddings.position_embeddings.weight", "bert.embeddings.position_embeddings.weight"},
    {kEncoder, kTensor, {"type_vocab_size", kHidden}, "bert/embeddings/token_type_embeddings",
     "bert.embeddings.token_type_embeddings.weight", "bert.embeddings.token_type_embeddings.weight"},
    {kEncoder, kNorm, {kHidden}, "bert/embeddings/LayerNorm",
     "bert.embeddings.LayerNorm", "bert.embeddings.layer_norm"},

    {kEncoder, kDense, {kHidden, kHidden}, "bert/encoder/layer_#/attention/self/query",
     "bert.encoder.layer.#.attention.self.query", "bert.encoder.layers.#.self_attn.q_proj"},
    {kEncoder, kDense, {kHidden, kHidden}, "bert/encoder/layer_#/attention/self/key",
     "bert.encoder.layer.#.attention.self.key", "bert.encoder.layers.#.self_attn.k_proj"},
    {kEncoder, kDense, {kHidden, kHidden}, "bert/encoder/layer_#/attention/self/value",
     "bert.encoder.layer.#.attention.self.value", "bert.encoder.layers.#.self_attn.v_proj"},
    {kEncoder, kDense, {kHidden, kHidden}, "bert/encoder/layer_#/attention/output/dense",
     "bert.encoder.layer.#.attention.output.dense", "bert.encoder.layers.#.self_attn.out_proj"},
    {kEncoder, kNorm, {kHidden}, "bert/encoder/layer_#/attention/output/LayerNorm",
     "bert.encoder.layer.#.attention.output.LayerNorm", "bert.encoder.layers.#.norm1"},
    {kEncoder, kDense, {kHidden, "intermediate_size"}, "bert/encoder/layer_#/intermediate/dense",
     "bert.encoder.layer.#.intermediate.dense", "bert.encoder.layers.#.linear1"},
    {kEncoder, kDense, {"intermediate_size", kHidden}, "bert/encoder/layer_#/output/dense",
     "bert.encoder.layer.#.output.dense", "bert.encoder.layers.#.linear2"},
    {kEncoder, kNorm, {kHidden}, "bert/encoder/layer_#/output/LayerNorm",
     "bert.encoder.layer.#.output.LayerNorm", "bert.encoder.layers.#.norm2"},

    {kPooler, kDense, {kHidden, kHidden}, "bert/pooler/dense", "bert.pooler.dense", "bert.pooler.dense"},

    {kMaskedWords, kTensor, {"vocab_size"}, "cls/predictions/output_bias",
     "cls.predictions.bias", "cls.predictions.decoder_bias"},
    {kMaskedWords, kDense, {kHidden, kHidden}, "cls/predictions/transform/dense",
     "cls.predictions.transform.dense", "cls.predictions.transform"},
    {kMaskedWords, kNorm, {kHidden}, "cls/predictions/transform/LayerNorm",
     "cls.predictions.transform.LayerNorm", "cls.predictions.layer_norm"},
    {kMaskedWords, kTied, {"vocab_size", kHidden}, "bert/embeddings/word_embeddings",
     "cls.predictions.decoder.weight", "cls.predictions.decoder_weight"},
    {kMaskedWords, kTied, {"vocab_size"}, "cls/predictions/output_bias", "cls.predictions.decoder.bias", ""},

    {kNextSentence, kOutByIn, {"2", kHidden}, "cls/seq_relationship/output_weights",
     "cls.seq_relationship.weight", "cls.seq_relationship.weight"},
    {kNextSentence, kTensor, {"2"}, "cls/seq_relationship/output_bias",
     "cls.seq_relationship.bias", "cls.seq_relationship.bias"},
});
// clang-format on

}  // namespace bert_rows
}  // namespace p2o::checkpoint
