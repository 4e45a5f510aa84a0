//! A text's direction in the model's space, at one byte a number.

use super::network::WIDTH;

/// What 1 becomes. A unit vector's numbers stay far below 0.4, so this uses a byte's whole range.
const SCALE: f32 = 320.0;

pub struct Vector([i8; WIDTH]);

impl Vector {
    pub fn new(numbers: &[f32]) -> Vector {
        let length = numbers.iter().map(|number| number * number).sum::<f32>().sqrt();
        let mut vector = [0; WIDTH];
        for (small, number) in vector.iter_mut().zip(numbers) {
            *small = (number / length * SCALE).round() as i8;
        }
        Vector(vector)
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Vector> {
        bytemuck::cast_slice(bytes).try_into().ok().map(Vector)
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }

    pub fn cosine(&self, other: &Vector) -> f64 {
        let products = self.0.iter().zip(&other.0).map(|(&a, &b)| i32::from(a) * i32::from(b));
        f64::from(products.sum::<i32>()) / f64::from(SCALE * SCALE)
    }
}
