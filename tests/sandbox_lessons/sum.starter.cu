int main() {
    // TODO
}
