//! MiniLM, a BERT encoder of six layers, on rten's kernels.
//!
//! A hook runs it once, so loading would cost more than running. It therefore never holds the
//! weights: they stream from the file through one buffer that fits the processor's cache.

use std::ops::Range;

use anyhow::Result;
use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::prelude::*;
use rten_tensor::{Matrix, NdTensorView};
use rten_vecmath::{Gelu, Softmax};

use super::weights::Weights;

/// How many numbers stand for a token, and for a text.
pub const WIDTH: usize = 384;
const INNER_WIDTH: usize = 1536;
const LAYERS: usize = 6;
const HEAD_WIDTH: usize = 32;
const EPSILON: f32 = 1e-12;
/// How many weights are read at a time: whole rows of every matrix.
const BUFFER: usize = 96 * INNER_WIDTH;

/// The mean of each text's token vectors. A text is its token ids: at least one, at most 512.
pub fn run(weights: &mut Weights, texts: &[Vec<u32>]) -> Result<Vec<Vec<f32>>> {
    let mut spans = Vec::new();
    let mut tokens = 0;
    for text in texts {
        spans.push(tokens..tokens + text.len());
        tokens += text.len();
    }
    let mut pass =
        Pass { weights, gemm: GemmExecutor::new(), buffer: vec![0.0; BUFFER], spans, tokens };
    let mut state = pass.embed(texts)?;
    for layer in 0..LAYERS {
        state = pass.layer(&format!("encoder.layer.{layer}"), &state)?;
    }
    let mean = |numbers: &[f32]| numbers.iter().sum::<f32>() / numbers.len() as f32;
    let pool = |span: &Range<usize>| {
        state.chunks(tokens).map(|feature| mean(&feature[span.clone()])).collect()
    };
    Ok(pass.spans.iter().map(pool).collect())
}

/// Its matrices have a row for each feature and a column for each token, text after text.
struct Pass<'a> {
    weights: &'a mut Weights,
    gemm: GemmExecutor,
    buffer: Vec<f32>,
    /// Each text's columns.
    spans: Vec<Range<usize>>,
    tokens: usize,
}

impl Pass<'_> {
    fn embed(&mut self, texts: &[Vec<u32>]) -> Result<Vec<f32>> {
        let segment = self.weights.vector("embeddings.token_type_embeddings.weight", WIDTH)?;
        let (mut word, mut place) = ([0.0; WIDTH], [0.0; WIDTH]);
        let mut state = vec![0.0; WIDTH * self.tokens];
        let tokens = texts.iter().flat_map(|text| text.iter().enumerate());
        for (column, (position, &id)) in tokens.enumerate() {
            let id = id as usize;
            self.weights.read("embeddings.word_embeddings.weight", id * WIDTH, &mut word)?;
            let positions = "embeddings.position_embeddings.weight";
            self.weights.read(positions, position * WIDTH, &mut place)?;
            for row in 0..WIDTH {
                state[row * self.tokens + column] = word[row] + place[row] + segment[row];
            }
        }
        self.normalize("embeddings", state)
    }

    fn layer(&mut self, name: &str, input: &[f32]) -> Result<Vec<f32>> {
        let attended = self.attend(&format!("{name}.attention.self"), input)?;
        let middle = self.merge(&format!("{name}.attention.output"), &attended, input)?;
        let mut inner = self.linear(&format!("{name}.intermediate.dense"), &middle, INNER_WIDTH)?;
        Gelu {}.map_mut(&mut inner);
        self.merge(&format!("{name}.output"), &inner, &middle)
    }

    /// Each token gathers from the tokens of its own text.
    fn attend(&mut self, name: &str, input: &[f32]) -> Result<Vec<f32>> {
        let query = self.linear(&format!("{name}.query"), input, WIDTH)?;
        let key = self.linear(&format!("{name}.key"), input, WIDTH)?;
        let value = self.linear(&format!("{name}.value"), input, WIDTH)?;
        let mut output = vec![0.0; input.len()];
        for span in &self.spans {
            let length = span.len();
            let mut attention = vec![0.0; length * length];
            let mut gathered = vec![0.0; HEAD_WIDTH * length];
            for first in (0..WIDTH).step_by(HEAD_WIDTH) {
                let [query, key, value] = [&query, &key, &value].map(|all| {
                    matrix(all, self.tokens).slice((first..first + HEAD_WIDTH, span.clone()))
                });
                let alpha = 1.0 / (HEAD_WIDTH as f32).sqrt();
                let scaled = GemmOptions { alpha, ..GemmOptions::default() };
                self.multiply(query.transposed(), key, scaled, &mut attention)?;
                for row in attention.chunks_mut(length) {
                    Softmax::new_mut(row).dispatch();
                }
                let shares = matrix(&attention, length).transposed();
                self.multiply(value, shares, GemmOptions::default(), &mut gathered)?;
                let rows = output.chunks_mut(self.tokens).skip(first);
                for (row, gathered) in rows.zip(gathered.chunks(length)) {
                    row[span.clone()].copy_from_slice(gathered);
                }
            }
        }
        Ok(output)
    }

    /// Projects a block's result, and adds it to what went into the block.
    fn merge(&mut self, name: &str, result: &[f32], input: &[f32]) -> Result<Vec<f32>> {
        let mut state = self.linear(&format!("{name}.dense"), result, WIDTH)?;
        for (number, earlier) in state.iter_mut().zip(input) {
            *number += earlier;
        }
        self.normalize(name, state)
    }

    fn linear(&mut self, name: &str, input: &[f32], rows: usize) -> Result<Vec<f32>> {
        let input = matrix(input, self.tokens);
        let packed = self.gemm.prepack_b(input);
        let bias = self.weights.vector(&format!("{name}.bias"), rows)?;
        let (name, step) = (format!("{name}.weight"), BUFFER / input.size(0));
        let mut output = vec![0.0; rows * self.tokens];
        let parts = output.chunks_mut(step * self.tokens).zip(bias.chunks(step));
        for (part, (output, bias)) in parts.enumerate() {
            self.weights.read(&name, part * BUFFER, &mut self.buffer)?;
            let weights = GemmInputA::Unpacked(matrix(&self.buffer, input.size(0)));
            let options =
                GemmOptions { bias: Some(BiasVector::Column(bias)), ..GemmOptions::default() };
            self.gemm.gemm(output, weights, GemmInputB::Packed(&packed), options)?;
        }
        Ok(output)
    }

    /// Gives each token's features a mean of 0 and a variance of 1, then a learnt scale and shift.
    fn normalize(&mut self, name: &str, mut state: Vec<f32>) -> Result<Vec<f32>> {
        let scales = self.weights.vector(&format!("{name}.LayerNorm.weight"), WIDTH)?;
        let shifts = self.weights.vector(&format!("{name}.LayerNorm.bias"), WIDTH)?;
        let (mut means, mut squares) = (vec![0.0; self.tokens], vec![0.0; self.tokens]);
        for row in state.chunks(self.tokens) {
            for ((number, mean), square) in row.iter().zip(&mut means).zip(&mut squares) {
                *mean += number / WIDTH as f32;
                *square += number * number / WIDTH as f32;
            }
        }
        let spread = |(mean, square): (&f32, &f32)| (square - mean * mean + EPSILON).sqrt();
        let spreads: Vec<f32> = means.iter().zip(&squares).map(spread).collect();
        for ((row, scale), shift) in state.chunks_mut(self.tokens).zip(scales).zip(shifts) {
            for ((number, mean), spread) in row.iter_mut().zip(&means).zip(&spreads) {
                *number = (*number - mean) / spread * scale + shift;
            }
        }
        Ok(state)
    }

    fn multiply(
        &self,
        left: Matrix,
        right: Matrix,
        options: GemmOptions<f32, f32, f32>,
        product: &mut [f32],
    ) -> Result<()> {
        let (left, right) = (GemmInputA::Unpacked(left), GemmInputB::Unpacked(right));
        Ok(self.gemm.gemm(product, left, right, options)?)
    }
}

fn matrix(numbers: &[f32], columns: usize) -> Matrix<'_> {
    NdTensorView::from_data([numbers.len() / columns, columns], numbers)
}
