"""Activities by self-training: teachers, students, their study, and prediction."""
